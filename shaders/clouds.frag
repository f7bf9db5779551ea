// A still layer of cloud, high above.
#include "frame.glsl"

uniform sampler2D noise_map;
uniform float cloud_level;  // In deviations of the noise. There is cloud where it is higher.
in vec3 line_of_sight;
out vec4 color;

// About normal, with a deviation of 1.
float cloud_noise(vec2 at) {
    const mat2 FINER = mat2(2.5, 1.9, -1.9, 2.5);
    vec3 octaves = vec3(texture(noise_map, at, 1.0).r, texture(noise_map, FINER * at, 0.5).r, texture(noise_map, FINER * FINER * at).r);
    return dot(octaves - 0.502, vec3(8.6, 3.4, 1.3));
}

void main() {
    vec3 ray = normalize(line_of_sight);
    vec2 at = 0.07 * ray.xz / (max(ray.y, 0.0) + 0.16) + 0.31;
    float thickness = cloud_noise(at) - cloud_level;
    float toward_sun = cloud_noise(at + 0.007 * (sun_direction.xz - 0.6 * ray.xz)) - cloud_level;
    float sunlit = clamp(0.8 + 0.55 * (thickness - toward_sun) - 0.3 * max(thickness, 0.0), 0.0, 1.2);
    float behind = max(dot(ray, sun_direction), 0.0), lining = 0.25 + 0.3 * pow(behind, 8.0);
    vec3 light = 0.42 * (zenith + horizon) + sun_light * lining * (0.12 + 0.88 * sunlit);
    color = vec4(light, 1.0) * smoothstep(-0.3, 0.7, thickness) * smoothstep(0.0, 0.14, ray.y);
}
