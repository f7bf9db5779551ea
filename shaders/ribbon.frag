#include "frame.glsl"
#include "veil.glsl"

in float across;
in vec4 tint;
out vec4 color;
#ifdef IMAGE
uniform sampler2DArray images;
in vec2 place;
#endif

void main() {
#ifdef IMAGE
    vec2 at = clamp(vec2(place.x, 0.5 - 0.5 * across), 0.004, 0.996);
    float edge = clamp((1.0 - abs(across)) / max(fwidth(across), 1e-6), 0.0, 1.0);
    vec4 shape = texture(images, vec3(at, place.y)) * edge * clamp(10.0 * place.x, 0.0, 1.0);
#else
    float core = max(1.0 - across * across, 0.0), shape = core * core;
#endif
    color = veiled(tint * shape, ivec2(gl_FragCoord.xy), linear_depth(gl_FragCoord.z));
}
