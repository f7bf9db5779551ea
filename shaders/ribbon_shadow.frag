#include "shadow_sums.glsl"

in float across, opacity;
in vec2 slab;
out vec4 sums;

void main() {
    float core = max(1.0 - across * across, 0.0);
    sums = shadow_sums(opacity * core * core, slab);
}
