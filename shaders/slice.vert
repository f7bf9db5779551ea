#include "frame.glsl"
#include "ground_clip.glsl"

uniform vec3 corner, along_row, along_column;
out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    place_vertex(corner + uv.x * along_row + uv.y * along_column);
}
