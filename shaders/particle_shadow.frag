#include "shadow_sums.glsl"
#include "eroded.glsl"

const float SOFT = 0.0, DISC = 1.0, SQUARE = 2.0;

uniform sampler2DArray images;
in vec2 quad_position, slab;
flat in vec4 form, cell;
flat in vec3 erosion;

#ifdef OPAQUE
void main() {
    if (dot(quad_position, quad_position) > 1.0) discard;
}
#else
out vec4 sums;

void main() {
    float core = max(1.0 - dot(quad_position, quad_position), 0.0);
    float pictured = texture(images, vec3(cell.xy + quad_position * cell.zw, form.y)).a;
    float shape = form.x == SOFT ? core * core : form.x == DISC ? sign(core) : form.x == SQUARE ? 1.0 : pictured;
#ifdef ERODE
    shape *= uneroded(erosion, quad_position, shape);
#endif
    sums = shadow_sums(shape * form.z * form.w, slab);
}
#endif
