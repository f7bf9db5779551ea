// Empties the targets of gas_march.frag, and notes how far each ray may go.
#include "frame.glsl"
#include "gas_rays.glsl"

layout(location = 0) out vec4 light;
layout(location = 1) out vec4 depths;
layout(location = 2) out vec4 besides;

void main() {
    light = besides = vec4(0.0);
    depths = vec4(0.0, 0.0, ray_reach(), 0.0);
}
