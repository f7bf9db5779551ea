// Detail finer than a gas's cells. Needs gas.glsl.
uniform sampler3D detail_grid;  // Curl noise, and noise of one number.
// For each of two copies of the noise: where it began, and how long it has drifted, in s.
uniform vec4 phases[2];
uniform vec2 phase_weights;

const float TILE = 30.0;  // cells

// It drifts with the flow. One copy fades in as the other is drawn out of shape (Neyret, 2003).
vec4 noise_at(vec3 place, vec3 velocity) {
    vec3 at = place * box_size / cell;
    vec4 first = textureLod(detail_grid, (at - velocity * phases[0].w) / TILE + phases[0].xyz, 0.0);
    vec4 second = textureLod(detail_grid, (at - velocity * phases[1].w) / TILE + phases[1].xyz, 0.0);
    return 8.0 * ((first - 0.5) * phase_weights.x + (second - 0.5) * phase_weights.y);
}

#ifdef CUBIC
// A cubic B-spline, from eight linear reads (Sigg and Hadwiger, 2005).
vec2 smooth_gas_at(vec3 place) {
    vec3 at = place * resolution - 0.5, f = fract(at), g = 1.0 - f;
    vec3 first = g * g * g / 6.0, last = f * f * f / 6.0;
    vec3 second = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), high = 1.0 - first - second;
    vec3 a = (at - f - 0.5 + second / (1.0 - high)) / resolution, b = (at - f + 1.5 + last / high) / resolution;
    return mix(mix(mix(gas_at(a), gas_at(vec3(b.x, a.yz)), high.x),
                   mix(gas_at(vec3(a.x, b.y, a.z)), gas_at(vec3(b.xy, a.z)), high.x), high.y),
               mix(mix(gas_at(vec3(a.xy, b.z)), gas_at(vec3(b.x, a.y, b.z)), high.x),
                   mix(gas_at(vec3(a.x, b.yz)), gas_at(b), high.x), high.y), high.z);
}
#else
vec2 smooth_gas_at(vec3 place) { return gas_at(place); }
#endif
