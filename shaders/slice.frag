// An unlit picture: its opaque part or, with TRANSLUCENT, the rest.
#include "frame.glsl"
#include "veil.glsl"

const float OPAQUE = 0.998;
uniform sampler2D source;  // Premultiplied in sRGB.
in vec2 uv;
out vec4 color;

void main() {
    vec4 texel = textureLod(source, uv, 0.0);
    vec3 light = to_linear(min(texel.rgb / max(texel.a, 1e-3), 1.0));
#ifdef TRANSLUCENT
    if (texel.a >= OPAQUE) discard;
    color = veiled(vec4(light, 1.0) * texel.a, ivec2(gl_FragCoord.xy), linear_depth(gl_FragCoord.z));
#else
    if (texel.a < OPAQUE) discard;
    color = vec4(light, 1.0);
#endif
}
