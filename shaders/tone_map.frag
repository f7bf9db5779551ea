// Linear light to sRGB. HDR adds bloom and a tone map. TRANSPARENT keeps alpha, premultiplied in sRGB.
uniform sampler2D source;
uniform float exposure;
uniform vec2 origin;  // Of the viewport.
in vec2 uv;
out vec4 color;

#ifdef HDR
uniform sampler2D bloom_map;
uniform float bloom;
uniform bool filmic;
#endif

vec3 tone_mapped(vec3 light) {
#ifdef HDR
    // Channels leak into each other, then each saturates alone, as in film: red, yellow, white.
    vec3 c = mat3(0.93, 0.04, 0.012, 0.06, 0.94, 0.048, 0.01, 0.02, 0.94) * light * 0.8;
    if (filmic) light = c * (2.5 * c + 0.07) / (c * (2.45 * c + 0.6) + 0.14);
#endif
    return min(light, 1.0);
}

vec3 to_srgb(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

#ifdef TRANSPARENT
#include "srgb.glsl"
uniform sampler2D coverage_map;  // The picture before any light was added.
uniform bool straight_alpha;
uniform float checker_size;     // pixels; 0 has no checkerboard

// Viewers and games blend sRGB values. So what covers keeps its own colour and alpha, and light
// is added to that as much as it would have been over black.
vec4 with_alpha(vec3 shown, vec4 coverage) {
    float alpha = clamp(coverage.a, 0.0, 1.0);
    vec3 own = clamp(coverage.rgb * exposure, 0.0, alpha);
    vec3 covering = alpha * to_srgb(tone_mapped(own / max(alpha, 1e-6)));
    vec3 added = max(shown - tone_mapped(own), 0.0);
    return vec4(to_srgb(min(to_linear(covering) + added, 1.0)), alpha);
}
#endif

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy - origin);
    vec3 light = clamp(texelFetch(source, pixel, 0).rgb, 0.0, 6e4) * exposure;
    float dither = 0.0;
#ifdef HDR
    light += texture(bloom_map, uv).rgb * bloom * exposure;
    // Under half a level of noise hides the bands in a dark sky.
    dither = (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) * 0.98 / 255.0;
#endif
#ifdef TRANSPARENT
    color = with_alpha(tone_mapped(light), texelFetch(coverage_map, pixel, 0));
    if (straight_alpha) {
        // Added light covers nothing, but needs some alpha to be carried in a straight picture.
        float alpha = max(color.a, max(color.r, max(color.g, color.b)));
        color = alpha < 0.5 / 255.0 ? vec4(0.0) : vec4(color.rgb / alpha, alpha);
    }
    if (checker_size > 0.0) {
        ivec2 check = ivec2(gl_FragCoord.xy / checker_size);
        color = vec4(mix(vec3((check.x + check.y) % 2 == 0 ? 0.3 : 0.42), color.rgb, color.a), 1.0);
    }
#else
    color = vec4(to_srgb(tone_mapped(light)) + dither, 1.0);
#endif
}
