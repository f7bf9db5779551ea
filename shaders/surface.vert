#include "frame.glsl"

uniform vec3 offset;
in vec3 position;
#ifdef CASTING
void main() { gl_Position = shadow_projection * vec4(position + offset, 1.0); }
#else
in vec3 normal;
#ifdef CLOTH
in vec2 pattern;
#else
const vec2 pattern = vec2(0.0);
#endif
out vec3 point, smooth_normal;
out vec2 material;

void main() {
    point = position + offset;
    smooth_normal = normal;
    material = pattern;
    gl_Position = project(point);
}
#endif
