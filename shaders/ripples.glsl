// Waves on the ground: copies of one pattern of slopes, which drift through each other.
// RIPPLES is how many.
uniform sampler2D ripple_map;
uniform float ripple_slope;     // The root mean square along an axis.
uniform mat2 ripple_turns[RIPPLES];   // From metres to repeats of the pattern.
uniform vec2 ripple_drifts[RIPPLES];

// The slope along X and Z, and the variance of the slopes that are too fine for a pixel.
vec3 ripples_at(vec2 metres) {
    // Far off a pixel is far longer than it is wide. Filtering by its length would smooth all away.
    vec2 across = dFdx(metres), along = dFdy(metres);
    float footprint = sqrt(abs(across.x * along.y - across.y * along.x)) * float(textureSize(ripple_map, 0).x);
    vec3 sum = vec3(0.0);
    for (int k = 0; k < RIPPLES; k++) {
        float scale = length(ripple_turns[k][0]), level = log2(max(footprint * scale, 1e-6)) + 0.7;
        vec2 slope = textureLod(ripple_map, ripple_turns[k] * metres + ripple_drifts[k], level).xy * 8.0 - 4.0;
        sum += vec3(slope * ripple_turns[k] / scale, smoothstep(1.0, 4.0, level));
    }
    return vec3(sum.xy * ripple_slope * inversesqrt(float(RIPPLES)), sum.z * ripple_slope * ripple_slope / float(RIPPLES));
}
