// The light of hot gas. Temperatures are K above the air outside.
uniform float flame_threshold, flame_intensity;
uniform float flame_depth;  // The optical depth of a cell of flame.

const float AMBIENT = 293.0;
const float GREEN_FALL = 3800.0, BLUE_FALL = 11000.0;  // K

// Wien's law for each primary over that for red, fitted to the Planckian locus in linear sRGB.
vec3 black_body_hue(float heat) {
    return exp(-vec3(0.0, GREEN_FALL, BLUE_FALL) * (1.0 / (heat + AMBIENT) - 1.0 / 6500.0));
}

// The radiance of a thick flame. Visible light really grows far faster than this fourth power,
// but no screen could show both the tip and the heart of a flame.
vec3 black_body(float heat) {
    float ratio = (heat + AMBIENT) / 1000.0;
    return black_body_hue(heat) * flame_intensity * ratio * ratio * ratio * ratio;
}

// 0 outside a flame and 1 inside. A flame ends where its soot burns away, which is abrupt.
float aflame(float heat) { return smoothstep(flame_threshold, 1.12 * flame_threshold, heat); }

// A flame burns at its skin, where the air is, so its folds are brighter than its middle.
float luminous_depth(float heat) {
    float within = max(heat / flame_threshold - 1.12, 0.0);
    return flame_depth * aflame(heat) * (0.3 + 1.7 / (1.0 + 16.0 * within * within));
}

// The light that a cell emits, and its optical depth. Hot smoke glows as it absorbs (Kirchhoff).
vec4 glow_of(vec2 gas) {
    float flame = luminous_depth(gas.y);
    float smoke = gas.x * smoothstep(0.8 * flame_threshold, 1.6 * flame_threshold, gas.y);
    return vec4(black_body(gas.y) * (flame + smoke), gas.x + flame);
}
