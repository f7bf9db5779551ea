// What something adds to the map that `smoke_depth` reads. It covers the share `alpha` of a texel.
// `slab` is how deep in the map its middle is, and half its thickness.
vec4 shadow_sums(float alpha, vec2 slab) {
    float depth = -log(1.0 - clamp(alpha, 0.0, 0.995));
    return vec4(depth * vec3(1.0, slab.x, slab.x * slab.x + slab.y * slab.y / 3.0), depth > 1e-4 ? slab.x + slab.y : 0.0);
}
