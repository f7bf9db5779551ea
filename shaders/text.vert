#include "frame.glsl"

uniform vec3 position;
uniform vec2 extent;
uniform float anchor;
out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 corner = vec2(uv.x - anchor, 0.5 - uv.y) * extent;
    gl_Position = project(position + right * corner.x + up * corner.y);
}
