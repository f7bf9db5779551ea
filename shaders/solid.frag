#include "frame.glsl"
#include "lighting.glsl"
#include "material.glsl"
#include "mottle.glsl"

uniform float shine, mottle, reach;
uniform bool has_checks;
uniform vec3 second_albedo;
in vec3 point, smooth_normal, own_point, own_normal;
flat in vec4 material;
out vec4 color;

// A pattern that is fixed to the solid, and as fine on a small one as on a large one.
float grain() {
    vec3 at = own_point * (2.0 / reach) + material.w, weights = own_normal * own_normal;
    vec3 sides = vec3(mottle_noise(at.zy), mottle_noise(at.xz), mottle_noise(at.xy));
    return dot(sides, weights) / (weights.x + weights.y + weights.z + 1e-9);
}

void main() {
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6);
    vec3 octant = clamp(own_point / max(fwidth(own_point), 1e-9), -1.0, 1.0);
    float second = has_checks ? 0.5 + 0.5 * octant.x * octant.y * octant.z : 0.0;
    vec3 albedo = mix(material.rgb, second_albedo, second) * mottled(grain(), 0.7 * mottle);
    vec3 light = max(diffuse_lighting(point, normal, 0.05), 0.3 * headlight(point, normal));
    color = vec4(apply_fog(shaded(albedo, light, 0.5 * specular(point, normal, shine), point, normal), point), 1.0);
}
