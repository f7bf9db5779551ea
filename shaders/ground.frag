#include "frame.glsl"
#include "lighting.glsl"
#include "mottle.glsl"

uniform vec3 albedo;
uniform float grid, mottle;
in vec4 world_position;
out vec4 color;

// Lines a pixel wide, which fade before they would crowd into moire.
float grid_lines(vec2 cells) {
    vec2 per_pixel = fwidth(cells);
    vec2 coverage = clamp(1.0 - abs(fract(cells - 0.5) - 0.5) / per_pixel, 0.0, 1.0);
    return max(coverage.x, coverage.y) * (1.0 - smoothstep(0.03, 0.3, max(per_pixel.x, per_pixel.y)));
}

void main() {
    vec3 point = world_position.xyz / max(world_position.w, 1e-7);
    vec3 surface = albedo * mottled(mottle_noise(point.xz), mottle);
    if (grid > 0.0) surface *= 1.0 + 0.7 * grid_lines(point.xz / grid);
    vec3 light = has_lighting > 0.0 ? diffuse_lighting(point, vec3(0.0, 1.0, 0.0), 0.0) : vec3(1.0);
    color = vec4(apply_fog(surface * light, point), 1.0);
}
