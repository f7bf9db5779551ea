uniform sampler2D noise_map;

// Patches from a few metres down to a few centimetres, about 1 on average.
float mottling(vec2 metres, float amount) {
    float broad = texture(noise_map, metres * 0.0131).r;
    float fine = texture(noise_map, mat2(0.8, 0.6, -0.6, 0.8) * metres * 0.173).r;
    return 1.0 + amount * 2.2 * (broad + fine - 1.0);
}
