// A summary of each brick of cells: see `brick_grid`.
#include "gas.glsl"
#include "flame.glsl"

uniform float least_heat;  // K: cooler gas with no smoke shows nothing.
in vec3 place;
out vec4 brick;

const float UNSEEN = 0.004;  // An optical depth across the whole box.

void main() {
    // Each read is the mean of eight cells, so these cover the brick and a cell around it.
    vec2 most = vec2(0.0), emitted = vec2(0.0);
    for (int k = 0; k < 27; k++) {
        vec3 offset = vec3(k % 3, k / 3 % 3, k / 9) - 1.0, weights = 0.5 - 0.25 * abs(offset);
        vec2 gas = gas_at(caught_up(place + 2.0 * offset / resolution));
        most = max(most, gas);
        emitted += glow_of(gas, 0.9 * gas.y).rg * weights.x * weights.y * weights.z;
    }
    float escaping = 0.0;
    for (int side = 0; side < (emitted.r > 0.0 ? 6 : 0); side++) {
        vec3 direction = vec3(equal(ivec3(side / 2), ivec3(0, 1, 2))) * float(side % 2 * 2 - 1);
        escaping += 1.0 / (6.0 + 6.0 * optical_depth(place, direction, 0.3 * longest_side(), 4));
    }
    bool is_seen = most.x * longest_side() > UNSEEN || most.y > least_heat;
    brick = vec4(min(vec3(emitted, emitted.r * escaping), 6e4), is_seen);
}
