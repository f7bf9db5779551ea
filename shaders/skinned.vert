// A mesh whose vertices are each fixed to one bone.
#include "frame.glsl"
#include "ground_clip.glsl"

const int BONES_IN_ROW = 1024;  // As in render/skinned.py.
uniform sampler2D source;  // For each bone, its position and scale, and then its quaternion.
in vec3 offset;
in float bone;
#ifndef SHADOW_PASS
in vec3 normal, tint;
in vec2 light_shares;
out vec3 point, smooth_normal, albedo;
out vec2 shares;
#endif

vec3 turned(vec4 turn, vec3 a) { return a + 2.0 * cross(turn.xyz, cross(turn.xyz, a) + turn.w * a); }

void main() {
    ivec2 texel = ivec2(int(bone) % BONES_IN_ROW * 2, int(bone) / BONES_IN_ROW);
    vec4 place = texelFetch(source, texel, 0), turn = texelFetch(source, texel + ivec2(1, 0), 0);
    vec3 posed = place.xyz + turned(turn, offset) * place.w;
#ifdef SHADOW_PASS
    gl_Position = shadow_projection * vec4(posed, 1.0);
#else
    point = posed;
    smooth_normal = turned(turn, normal);
    albedo = tint;
    shares = light_shares;
    place_vertex(posed);
#endif
}
