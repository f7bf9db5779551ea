// The light that reaches each place in a gas from the sky, lamps and flames, and its optical depth
// toward the sun.
#include "frame.glsl"
#include "gas.glsl"

uniform int sun_steps;
uniform vec3 toward_sun;
in vec3 place;
out vec4 light;

// Light that is scattered is not lost, so it goes much further than Beer's law says.
float diffused(float depth) { return 1.0 / (1.0 + 0.7 * depth + 0.08 * depth * depth); }

vec3 from_sky(bool is_needed) {
    const vec3 AROUND[5] = vec3[](vec3(0, 1, 0), vec3(0.9, 0.44, 0), vec3(-0.45, 0.44, 0.78),
                                  vec3(-0.45, 0.44, -0.78), vec3(0, -1, 0));
    vec3 total = vec3(0.0);
    for (int k = 0; k < (is_needed ? 5 : 0); k++) {
        vec3 seen = has_lighting == 0.0 ? vec3(0.09) : k < 4 ? 0.2 * sky_light : 0.3 * bounce_light;
        total += seen * diffused(optical_depth(place, AROUND[k], 0.25 * longest_side(), 3));
    }
    return total;
}

vec3 from_lamp(vec4 position, vec3 color) {
    vec3 toward = position.xyz - box_low - place * box_size;
    float apart = length(toward) + 1e-9;
    float depth = optical_depth(place, toward / apart, apart / cell, color == vec3(0.0) ? 0 : 3);
    return 0.5 * color * diffused(depth) / (apart * apart + position.w);
}

void main() {
    // Rays read a little way outside the bricks, but there is no smoke there to light.
    bool is_needed = !is_empty(place);
    vec3 total = from_sky(is_needed);
    for (int i = 0; i < (is_needed ? light_count : 0); i++) total += from_lamp(light_positions[i], light_colors[i].rgb);
    for (int i = 0; i < (is_needed ? flame_count : 0); i++) total += from_lamp(flames[2 * i], flames[2 * i + 1].rgb);
    float depth = optical_depth(place, toward_sun, 1e9, is_needed ? sun_steps : 0);
    // The root is interpolated, so that the dark behind a sunlit face does not leak into it.
    light = min(vec4(total, sqrt(depth)), 6e4);
}
