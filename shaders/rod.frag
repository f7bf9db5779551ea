#include "frame.glsl"
#include "lighting.glsl"

in vec3 point, smooth_normal;
flat in vec4 material;  // albedo, shine
out vec4 color;

void main() {
    vec3 normal = normalize(smooth_normal);
    vec3 light = max(diffuse_lighting(point, normal, 0.2), 0.3 * headlight(point, normal));
    color = vec4(apply_fog(material.rgb * light + specular(point, normal, material.a), point), 1.0);
}
