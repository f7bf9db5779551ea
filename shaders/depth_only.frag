// For passes that write depth alone.
#ifdef HOLES
#include "holes.glsl"

uniform sampler2D source;
in vec2 uv;
#endif
#ifdef BURN
#include "burning_sheet.glsl"
#endif

void main() {
#ifdef BURN
    float left = char_here().left;  // Derivatives are undefined after a discard.
#endif
#ifdef HOLES
    if (is_hole(source, uv, texture(source, uv).a)) discard;
#endif
#ifdef BURN
    if (left <= 0.0) discard;
#endif
}
