// Smoke as the sun sees it: see `smoke_depth`. Boxes add up, but for the last number's maximum.
#include "frame.glsl"
#include "gas.glsl"

uniform float step_length;
in vec2 uv;
out vec4 sums;

void main() {
    float scale = length(smoke_projection[0].xyz);  // It is the same along each axis.
    vec3 start = (vec3(2.0 * uv - 1.0, -1.0) - smoke_projection[3].xyz) * mat3(smoke_projection) / (scale * scale);
    vec3 origin = place_of(start), per_cell = in_box(-sun_direction);
    float depth_per_cell = 0.5 * cell * scale;
    vec2 span = crossing(origin, per_cell);
    // What is under the ground shades nothing.
    if (sun_direction.y > 0.0) span.y = min(span.y, (start.y - ground_height) / (sun_direction.y * cell));
    sums = vec4(0.0);
    for (int i = 0; float(i) * step_length < span.y - span.x; i++) {
        float along = span.x + float(i) * step_length;
        float piece = min(step_length, span.y - along), middle = along + 0.5 * piece;
        float depth = gas_at(caught_up(origin + per_cell * middle)).r * piece, z = middle * depth_per_cell;
        sums.xyz += depth * vec3(1.0, z, z * z);
        if (depth > 1e-3) sums.w = (along + piece) * depth_per_cell;
    }
}
