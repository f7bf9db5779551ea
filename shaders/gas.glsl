// A box of gas. A place in it runs from 0 to 1 along each axis. Lengths are in cells.
uniform vec3 box_low, box_size;  // m
uniform vec3 resolution;
uniform float cell;              // m
uniform float lag;               // s

// The optical depth of a cell of smoke, K above the air outside, and the thickest smoke nearby.
uniform sampler3D gas_grid;
uniform sampler3D flow_grid;   // Cells a second, and how turbulent it is, from 0 to 1.
uniform sampler3D brick_grid;  // Red and green emitted, the red that escapes, and 0 where it is empty.

// The change of place for one cell along a direction.
vec3 in_box(vec3 direction) { return direction * cell / box_size; }
vec3 place_of(vec3 point) { return (point - box_low) / box_size; }

vec2 gas_at(vec3 place) { return textureLod(gas_grid, place, 0.0).rg; }
bool is_empty(vec3 place) { return textureLod(brick_grid, place, 0.0).a == 0.0; }

// Where the gas that is shown at a place has got to by the world's time.
vec3 caught_up(vec3 place) { return place + in_box(textureLod(flow_grid, place, 0.0).xyz * lag); }

// How far along a ray it enters the box and leaves it.
vec2 crossing(vec3 place, vec3 per_cell) {
    vec3 inverse_step = 1.0 / mix(per_cell, vec3(1e-12), lessThan(abs(per_cell), vec3(1e-12)));
    vec3 a = -place * inverse_step, b = (1.0 - place) * inverse_step;
    vec3 enters = min(a, b), leaves = max(a, b);
    return vec2(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
}

// Of the smoke along a direction, as far as `reach` or the box's face. Steps lengthen as they go.
float optical_depth(vec3 place, vec3 direction, float reach, int steps) {
    vec3 per_cell = in_box(direction);
    float span = clamp(crossing(place, per_cell).y, 0.0, reach), total = 0.0;
    for (int i = 0; i < steps; i++) {
        float share = (float(i) + 0.5) / float(steps);
        total += gas_at(place + per_cell * span * share * share).r * 2.0 * share;
    }
    return total * span / float(max(steps, 1));
}

float longest_side() { return max(box_size.x, max(box_size.y, box_size.z)) / cell; }
