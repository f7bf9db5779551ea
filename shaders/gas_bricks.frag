// A summary of each brick of cells: see `brick_grid`.
#include "gas.glsl"
#include "flame.glsl"

uniform float least_heat;  // K: cooler gas with no smoke shows nothing.
in vec3 place;
out vec4 brick;

const float UNSEEN = 0.004;  // An optical depth across the whole box.

// Of the smoke and flame between the brick and the box's face.
float depth_beyond(vec3 per_cell) {
    float piece = clamp(crossing(place, per_cell).y - 2.0, 0.0, 0.25 * longest_side()) / 4.0, total = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 gas = gas_at(place + per_cell * (2.0 + (float(i) + 0.5) * piece));
        total += glow_of(gas, gas.y).a * piece;
    }
    return total;
}

void main() {
    // Each read is the mean of eight cells, so these cover the brick and a cell around it.
    vec2 most = vec2(0.0);
    vec4 glow = vec4(0.0);
    for (int k = 0; k < 27; k++) {
        vec3 offset = vec3(k % 3, k / 3 % 3, k / 9) - 1.0, weights = 0.5 - 0.25 * abs(offset);
        vec2 gas = gas_at(caught_up(place + 2.0 * offset / resolution));
        most = max(most, gas);
        glow += glow_of(gas, 0.9 * gas.y) * weights.x * weights.y * weights.z;
    }
    float escaping = 0.0;
    for (int side = 0; side < (glow.r > 0.0 ? 6 : 0); side++) {
        vec3 direction = vec3(equal(ivec3(side / 2), ivec3(0, 1, 2))) * float(side % 2 * 2 - 1);
        float depth = 2.0 * glow.a + depth_beyond(in_box(direction));
        escaping += 1.0 / (6.0 + 6.0 * depth + 2.0 * depth * depth);
    }
    bool is_seen = most.x * longest_side() > UNSEEN || most.y > least_heat;
    brick = vec4(min(vec3(glow.rg, glow.r * escaping), 6e4), is_seen);
}
