// Linear light to sRGB with straight alpha. FILM adds bloom and a tone map.
uniform sampler2D source;
uniform float exposure;
uniform float check_size;  // pixels; 0 leaves the picture transparent
in vec2 uv;
out vec4 color;

#ifdef FILM
uniform sampler2D bloom_map;
uniform float bloom;
uniform bool filmic;

// Channels leak into each other, then each saturates alone, as in film: red, yellow, white.
vec3 tone_mapped(vec3 light) {
    vec3 c = mat3(0.93, 0.04, 0.012, 0.06, 0.94, 0.048, 0.01, 0.02, 0.94) * light * 0.8;
    return c * (2.5 * c + 0.07) / (c * (2.45 * c + 0.6) + 0.14);
}
#endif

vec3 to_srgb(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

void main() {
    vec4 seen = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    vec3 light = clamp(seen.rgb, 0.0, 6e4) * exposure;
    float grain = 0.0;
#ifdef FILM
    light += texture(bloom_map, uv).rgb * bloom * exposure;
    if (filmic) light = tone_mapped(light);
    // Under half a level of noise hides the bands in a dark sky.
    grain = (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) * 0.98 / 255.0;
#endif
    light = min(light, 1.0);
    // Added light covers nothing, but needs some alpha to be carried in a straight-alpha picture.
    float alpha = max(min(seen.a, 1.0), max(light.r, max(light.g, light.b)));
    color = vec4(to_srgb(light / max(alpha, 1e-6)) + grain, alpha);
    if (check_size > 0.0) {
        ivec2 check = ivec2(gl_FragCoord.xy / check_size);
        color = vec4(mix(vec3((check.x + check.y) % 2 == 0 ? 0.3 : 0.42), color.rgb, alpha), 1.0);
    }
}
