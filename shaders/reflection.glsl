// The scene in the ground. It has been drawn by a mirrored camera, pixel for pixel. Needs frame.glsl.
uniform sampler2D reflection_map;
uniform sampler2D leverage_map;  // See reflection_leverage.frag.

const int TAPS = REFLECTION;

// `slope` is the surface's, along X and Z, and `deviation` that of its facets' slopes about it.
vec3 reflection_at(vec3 back, vec2 slope, float deviation) {
    // A tilt toward the eye turns a ray by twice as much. One to the side does less at a grazing
    // angle, which draws lights out into upright streaks.
    vec2 ahead = normalize(-back.xz + 1e-6 * up.xz + 1e-12), aside = vec2(-ahead.y, ahead.x);
    vec3 steeper = vec3(-back.y * ahead, -length(back.xz)).xzy, sideways = vec3(-back.y * aside, 0.0).xzy;
    vec2 lengthwise = 2.0 * focal * vec2(dot(steeper, right), dot(steeper, up));
    vec2 crosswise = 2.0 * focal * vec2(dot(sideways, right), dot(sideways, up));
    vec2 shift = lengthwise * dot(slope, ahead) + crosswise * dot(slope, aside), here = gl_FragCoord.xy / viewport;

    float texels = float(textureSize(reflection_map, 0).y) / viewport.y;  // in a pixel
#if REFLECTION == 1
    float blur = 0.5 * texels * deviation * length(lengthwise);
    return textureLod(reflection_map, here + 0.7 * shift / viewport, log2(max(blur, 1.0))).rgb;
#else
    float furthest = 0.25 * texels * (length(shift) + length(lengthwise) * deviation);
    vec2 sums = textureLod(leverage_map, here, log2(max(furthest, 1.0))).xy;
    float leverage = sums.x / sums.y;

    // Taps are spread as a bell curve is, and each is blurred enough to reach the next.
    float taps = float(TAPS);
    float width = leverage * deviation * max(1.5 * length(crosswise), 2.2 * length(lengthwise) / taps);
    float level = log2(max(texels * width, 1.0));
    float jitter = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    vec3 total = vec3(0.0);
    for (int k = 0; k < TAPS; k++) {
        float quantile = 2.0 * (float(k) + mix(0.5, jitter, 0.6)) / taps - 1.0;
        vec2 offset = shift + lengthwise * deviation * quantile * (1.2 + quantile * quantile);
        total += textureLod(reflection_map, here + leverage * offset / viewport, level).rgb;
    }
    return total / taps;
#endif
}
