// Sums the light that escapes from upright columns of bricks, for flame_lights.frag.
uniform sampler3D brick_grid;
uniform int columns;  // Along X and along Z.
layout(location = 0) out vec4 first;   // Red times the place, and red.
layout(location = 1) out vec4 second;  // Red times the place squared, and green.

void main() {
    ivec3 bricks = textureSize(brick_grid, 0);
    ivec2 low = ivec2(gl_FragCoord.xy) * bricks.xz / columns, high = (ivec2(gl_FragCoord.xy) + 1) * bricks.xz / columns;
    first = second = vec4(0.0);
    for (int z = low.y; z < high.y; z++) for (int x = low.x; x < high.x; x++) for (int y = 0; y < bricks.y; y++) {
        vec4 brick = texelFetch(brick_grid, ivec3(x, y, z), 0);
        vec3 place = (vec3(x, y, z) + 0.5) / vec3(bricks);
        first += brick.b * vec4(place, 1.0);
        second += brick.b * vec4(place * place, brick.g / max(brick.r, 1e-9));
    }
    float count = float(bricks.x * bricks.y * bricks.z);
    first /= count;
    second /= count;
}
