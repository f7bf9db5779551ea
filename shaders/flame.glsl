// The light of hot gas. Temperatures are K above the air outside.
uniform float flame_threshold, flame_intensity;
uniform float flame_depth;  // The optical depth of a cell of flame.

const float AMBIENT = 293.0;
// K. A cell mixes thin flame with the air beside it, so the soot that glows is hotter than its mean.
const float SOOT_EXCESS = 500.0;
const float FLAME_OPACITY = 0.4;  // Were it 1, the cool skin of a flame would hide its heart.
const float GREEN_FALL = 3800.0, BLUE_FALL = 11000.0;  // K

// The radiance of thick flame. Its hue is Wien's law for each primary over that for red, fitted to
// the Planckian locus in linear sRGB. Visible light really grows far faster than this fourth power,
// but no screen could show both the tip and the heart of a flame.
vec3 black_body(float heat) {
    float kelvins = AMBIENT + SOOT_EXCESS + heat, ratio = kelvins / 1350.0;
    vec3 hue = exp(-vec3(0.0, GREEN_FALL, BLUE_FALL) * (1.0 / kelvins - 1.0 / 6500.0));
    return hue * flame_intensity * ratio * ratio * ratio * ratio;
}

// Flame begins abruptly, and burns at its skin, where the air is. So its folds are brighter than
// its middle. This is the integral of that profile over the temperature, in thresholds.
float skin_integral(float level) {
    float within = max(level - 1.0, 0.0);
    return 0.03 * within + 0.6 * within * within / (within * within + 0.02);
}

// The light that a cell emits, and its optical depth, along a step over which the temperature goes
// from `heat_before` to the gas's own. A mean over the step cannot miss the thin skin.
vec4 glow_of(vec2 gas, float heat_before) {
    float low = min(gas.y, heat_before) / flame_threshold - 0.01, high = max(gas.y, heat_before) / flame_threshold + 0.01;
    float flame = flame_depth * max(skin_integral(high) - skin_integral(low), 0.0) / (high - low);
    // Hot smoke glows as it absorbs (Kirchhoff).
    float smoke = gas.x * smoothstep(0.7 * flame_threshold, 2.0 * flame_threshold, gas.y);
    float heat = max(0.5 * (gas.y + heat_before), flame_threshold);
    return vec4(black_body(heat) * (flame + 0.7 * smoke), gas.x + FLAME_OPACITY * flame);
}
