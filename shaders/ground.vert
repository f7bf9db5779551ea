// An endless plane: a fan from under the eye to four points at infinity.
#include "frame.glsl"

out vec4 world_position;

void main() {
    const vec2 FAR[4] = vec2[](vec2(1, 0), vec2(0, -1), vec2(-1, 0), vec2(0, 1));
    vec2 far = FAR[gl_VertexID & 3];
    world_position = gl_VertexID == 0 ? vec4(eye.x, ground_height, eye.z, 1.0) : vec4(far.x, 0.0, far.y, 0.0);
    gl_Position = view_projection * world_position;
    // A little further than it is, so that whatever lies on it wins the depth test.
    gl_Position.z = gl_Position.z - 1e-6 * gl_Position.w + 2.0 * depth_bias() * world_position.w;
}
