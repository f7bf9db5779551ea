#include "frame.glsl"
#include "lighting.glsl"

in vec3 point, smooth_normal;
flat in vec4 finish;  // albedo, shine
out vec4 color;

void main() {
    vec3 normal = normalize(smooth_normal);
    vec3 light = max(light_on(point, normal, 0.2), 0.3 * headlight(point, normal));
    color = vec4(fogged(finish.rgb * light + gloss(point, normal, finish.a), point), 1.0);
}
