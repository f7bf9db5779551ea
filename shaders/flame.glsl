// The light of hot gas. Temperatures are K above the air outside.
uniform float flame_threshold, flame_intensity;
uniform float flame_depth;  // The optical depth of a cell of flame.

const float AMBIENT = 293.0;
// K. A cell mixes thin flame with the air beside it, so the soot that glows is hotter than its mean.
const float SOOT_EXCESS = 650.0;
const float GREEN_FALL = 3800.0, BLUE_FALL = 11000.0;  // K

// The radiance of thick flame. Its hue is Wien's law for each primary over that for red, fitted to
// the Planckian locus in linear sRGB. Visible light really grows faster than this seventh power,
// but no screen could show both the tip and the heart of a flame.
vec3 black_body(float heat) {
    float kelvins = AMBIENT + SOOT_EXCESS + heat, ratio = kelvins / 1680.0, cube = ratio * ratio * ratio;
    vec3 hue = exp(-vec3(0.0, GREEN_FALL, BLUE_FALL) * (1.0 / kelvins - 1.0 / 6500.0));
    return hue * flame_intensity * cube * cube * ratio;
}

// Integrals over the temperature of two profiles: a flame's body, which thickens inward, and its
// thin skin, where it meets the air and burns. The skin makes edges crisp and folds bright.
vec2 flame_integrals(float heat) {
    float within = max(heat / flame_threshold - 1.0, 0.0);
    return flame_threshold * vec2(within * within / (within + 0.3), 0.13 * smoothstep(0.0, 0.1, within));
}

// The light that a cell emits, and its optical depth, along a step over which the temperature goes
// from `heat_before` to the gas's own. A mean over the step cannot miss the skin.
vec4 glow_of(vec2 gas, float heat_before) {
    float low = min(gas.y, heat_before) - 0.01 * flame_threshold, high = max(gas.y, heat_before) + 0.01 * flame_threshold;
    vec2 flame = flame_depth * max(flame_integrals(high) - flame_integrals(low), 0.0) / max(high - low, 1e-3);
    // Hot smoke glows as it absorbs (Kirchhoff).
    float smoke = gas.x * smoothstep(0.8 * flame_threshold, 1.6 * flame_threshold, gas.y);
    vec3 light = black_body(0.5 * (max(low, flame_threshold) + max(high, flame_threshold))) * (flame.x + smoke);
    return vec4(light + black_body(1.15 * flame_threshold) * flame.y, gas.x + flame.x);
}
