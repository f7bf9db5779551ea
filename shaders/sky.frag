#include "frame.glsl"
#include "sky.glsl"

in vec3 line_of_sight;
out vec4 color;

void main() {
    vec3 ray = normalize(line_of_sight);
    vec3 light = sky_color(ray.y);
#ifdef SUN
    float apart = 1.0 - dot(ray, sun_direction);
    // In the ground the sun's disc is a highlight, which is finer than the reflection's pixels.
    float disc = 12.0 * clamp((1.5e-4 - apart) * 3e4, 0.0, 1.0) * (1.0 - is_reflection);
    light += sun_light * (0.1 / (1.0 + apart * 60.0) + disc);
#endif
    float haze = fog_density > 0.0 ? clamp(1.0 - 8.0 * ray.y, 0.0, 1.0) : 0.0;
    color = vec4(mix(light, fog_color, haze * haze), 1.0);
}
