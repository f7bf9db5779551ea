uniform sampler2D noise_map;

// Patches from a few metres down to a few centimetres, from about -0.5 to 0.5.
float mottle_noise(vec2 metres) {
    float broad = texture(noise_map, metres * 0.0131).r;
    return broad + texture(noise_map, mat2(0.8, 0.6, -0.6, 0.8) * metres * 0.173).r - 1.0;
}

float mottled(float noise_value, float amount) { return max(1.0 + 2.2 * amount * noise_value, 0.05); }
