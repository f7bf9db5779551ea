// Rows of windows on upright faces.
uniform vec2 window_spacing;
uniform vec3 window_light;
uniform float windows_lit;

const vec2 PANE = vec2(0.62, 0.46);  // Its share of a cell, across and up.

vec3 cell_randoms(vec3 cell) {
    uvec3 bits = uvec3(ivec3(floor(cell)));
    bits = (uvec3(0, 1, 2) + 3u * (bits.x * 0x9E3779B1u ^ bits.y * 0x85EBCA6Bu ^ bits.z * 0xC2B2AE35u)) * 0x27D4EB2Fu;
    bits = (bits ^ bits >> 15) * 0x85EBCA6Bu;
    return vec3(ivec3((bits ^ bits >> 13) * 0xC2B2AE35u >> 16)) / 65536.0;
}

// Their light, and the share of a pixel that is glass. `at` and `normal` are fixed to the solid.
vec4 windows_at(vec3 at, vec3 normal) {
    vec2 outward = normalize(normal.xz + 1e-9);
    vec2 cells = vec2(dot(at.xz, vec2(outward.y, -outward.x)), at.y) / window_spacing;
    vec2 per_pixel = max(fwidth(cells), 1e-6);
    vec2 inside = clamp((0.5 * PANE - abs(fract(cells) - 0.5)) / per_pixel + 0.5, 0.0, 1.0);
    // Each wall has its own, and some floors are busier than others.
    float wall = dot(at.xz, outward) / window_spacing.x + 0.37;
    vec3 own = cell_randoms(vec3(cells, wall)), storey = cell_randoms(vec3(-1e5, cells.y, wall));
    float chance = windows_lit + min(windows_lit, 1.0 - windows_lit) * (2.0 * storey.x - 1.0);
    vec3 tint = mix(vec3(1.0, 0.8, 0.55), vec3(1.0, 1.2, 1.45), own.z);
    vec4 sharp = inside.x * inside.y * vec4(tint * float(own.x < chance) * (0.25 + 2.25 * own.y * own.y), 1.0);
    // Those finer than a pixel become blocks of windows, and then their mean.
    float fineness = max(per_pixel.x, per_pixel.y), block = cell_randoms(vec3(0.5 * cells, wall)).x;
    float uneven = mix(5.0 * block * block * block * block, 1.0, smoothstep(1.5, 3.0, fineness));
    vec4 mean = PANE.x * PANE.y * vec4(vec3(windows_lit * uneven), 1.0);
    vec4 seen = mix(sharp, mean, smoothstep(0.45, 0.9, fineness));
    return seen * vec4(window_light, 1.0) * step(abs(normal.y), 0.2);
}
