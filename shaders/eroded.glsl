uniform sampler2D noise_map;

// From 0 in a hole to 1, for what `erosion_of` gave. The thin parts of a shape go first.
float uneroded(vec3 erosion, vec2 quad_position, float thickness) {
    const float EDGE = 0.12;
    vec2 at = erosion.yz + 0.07 * quad_position;
    float noise = texture(noise_map, at).r + 0.5 * texture(noise_map, mat2(1.6, 1.2, -1.2, 1.6) * at).r - 0.75;
    float height = clamp(0.2 + 2.0 * noise + 0.35 * thickness, 0.0, 1.0);
    float level = 1.0 - erosion.x * (1.0 + EDGE);
    return smoothstep(level, level + EDGE, height);
}
