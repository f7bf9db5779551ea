#include "frame.glsl"
#include "ground_clip.glsl"

uniform vec3 offset;
uniform mat3 turn;
in vec3 position;

#ifdef BURN
in vec2 burn;
in vec3 rest_position;
out vec2 burning;
out vec3 weave;
#endif

void pass_on_burn() {
#ifdef BURN
    burning = burn;
    weave = rest_position;
#endif
}

#ifdef SHADOW_PASS
#ifdef HOLES
in vec3 texcoord;
out vec2 uv;
#endif

void main() {
#ifdef HOLES
    uv = texcoord.xy;
#endif
    pass_on_burn();
    gl_Position = shadow_projection * vec4(turn * position + offset, 1.0);
}
#else
in vec3 normal;
#ifdef FABRIC
in vec3 texcoord;
#else
const vec3 texcoord = vec3(0.0);
#endif
out vec3 point, smooth_normal, uvw;

void main() {
    point = turn * position + offset;
    smooth_normal = turn * normal;
    uvw = texcoord;
    pass_on_burn();
    place_vertex(point);
}
#endif
