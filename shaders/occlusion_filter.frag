// Averages what occlusion.frag found at about the same depth: over four by four texels or, with
// APPLY, between the four around a pixel, which it then darkens by blending.
#include "frame.glsl"
#include "solid_points.glsl"

uniform sampler2D source;
uniform int coarseness;
uniform float radius, exponent;
out vec4 color;

vec2 found_at(ivec2 texel) { return texelFetch(source, clamp(texel, ivec2(0), textureSize(source, 0) - 1), 0).xy; }

// A texel's share of open sky, times its weight, and that weight.
vec2 weighted(ivec2 texel, float view_depth) {
    vec2 found = found_at(texel);
    float mismatch = min(abs(found.y - view_depth) / (0.3 * radius + 0.01 * abs(view_depth)), 100.0);
    return vec2(found.x, 1.0) / (1.0 + mismatch * mismatch * mismatch * mismatch);
}

#ifdef APPLY
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 here = solid_in_view(pixel);
    vec2 among = vec2(pixel) / float(coarseness), sums = vec2(1e-3);
    for (int k = 0; k < 4; k++) {
        ivec2 side = ivec2(k & 1, k >> 1);
        vec2 shares = mix(1.0 - fract(among), fract(among), vec2(side));
        sums += shares.x * shares.y * weighted(ivec2(among) + side, here.z);
    }
    float kept = is_solid(pixel) ? pow(max(sums.x / sums.y, 1e-3), exponent) : 1.0;
    // The fog in front of it is as bright as it was.
    color = vec4(fog_color * (1.0 - exp(-fog_density * length(here))) * (1.0 - kept), kept);
}
#else
void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    float view_depth = found_at(texel).y;
    vec2 sums = vec2(0.0);
    for (int k = 0; k < 16; k++) sums += weighted(texel + ivec2(k & 3, k >> 2) - 2, view_depth);
    color = vec4(sums.x / sums.y, view_depth, 0.0, 0.0);
}
#endif
