#include "frame.glsl"

uniform vec3 offset;
in vec3 position;
#ifdef CASTING
void main() { gl_Position = shadow_projection * vec4(position + offset, 1.0); }
#else
in vec3 normal;
#ifdef FABRIC
in vec3 pattern;
#else
const vec3 pattern = vec3(0.0);
#endif
out vec3 point, smooth_normal, material;

void main() {
    point = position + offset;
    smooth_normal = normal;
    material = pattern;
    gl_Position = project(point);
}
#endif
