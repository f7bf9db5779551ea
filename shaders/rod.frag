#include "frame.glsl"
#include "lighting.glsl"
#include "material.glsl"

in vec3 point, smooth_normal;
flat in vec4 material;  // albedo, shine
out vec4 color;

#ifdef BURN
#include "burning_solid.glsl"
flat in vec2 burning;
in vec3 own_point;
#endif

void main() {
    vec3 normal = normalize(smooth_normal);
    vec3 light = max(diffuse_lighting(point, normal, 0.2), 0.3 * headlight(point, normal));
    vec3 albedo = material.rgb, glow = vec3(0.0);
    float shine = material.a;
#ifdef BURN
    glow = smoulder(burning, own_point, albedo, shine);
#endif
    color = vec4(apply_fog(shaded(albedo, light, specular(point, normal, shine), point, normal) + glow, point), 1.0);
}
