// One triangle that covers the picture, on the far plane.
#include "frame.glsl"

out vec3 line_of_sight;  // Not of unit length. The sky has perspective even in an orthographic view.

void main() {
    vec2 corner = 4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    vec2 slope = 0.5 * (corner - lens_shift) * viewport / focal;
    line_of_sight = forward + right * slope.x + up * slope.y;
    gl_Position = vec4(corner, 1.0, 1.0);
}
