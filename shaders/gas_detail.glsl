// Detail finer than a gas's cells. Needs gas.glsl and flame.glsl.
uniform sampler3D detail_grid;  // Curl noise, and noise of one number.
// For each of two copies of the noise: where it began, and how long it has drifted, in s.
uniform vec4 phases[2];
uniform vec2 phase_weights;
uniform float detail;

const float TILE = 30.0;  // cells

// It drifts with the flow. One copy fades in as the other is drawn out of shape (Neyret, 2003).
vec4 noise_at(vec3 place, vec3 velocity, float tile) {
    vec3 at = place * box_size / cell;
    vec4 first = textureLod(detail_grid, (at - velocity * phases[0].w) / tile + phases[0].xyz, 0.0);
    vec4 second = textureLod(detail_grid, (at - velocity * phases[1].w) / tile + phases[1].xyz, 0.0);
    return 8.0 * ((first - 0.5) * phase_weights.x + (second - 0.5) * phase_weights.y);
}

struct Detail {
    vec3 place;  // Where to read the grids.
    vec4 noise;
    float strength, thickest;
};

Detail detail_at(vec3 place) {
    vec4 flow = textureLod(flow_grid, place, 0.0), noise = noise_at(place, flow.xyz, TILE);
    vec3 later = place + in_box(flow.xyz * lag);
    vec4 gas = textureLod(gas_grid, later, 0.0);
    // Flame is smoother than smoke, and is drawn out along its flow into tongues.
    float hot = smoothstep(0.3 * flame_threshold, flame_threshold, gas.y), strength = detail * flow.w;
#ifdef FINE
    noise += mix(0.45, 0.12, hot) * noise_at(place, flow.xyz, 0.37 * TILE);
#endif
    vec3 heading = flow.xyz / (length(flow.xyz) + 15.0);
    // The last number is streaked up and down, which suits only flame that rises.
    float rising = smoothstep(0.3, 0.7, abs(heading.y));
    noise.w = rising * noise.w + sqrt(1.0 - rising * rising) * 0.8 * noise.y;
    vec3 tongue = heading * hot * 2.1 * noise.w;
    return Detail(later + in_box(strength * (mix(0.42, 0.22, hot) * noise.xyz + tongue)), noise, strength, gas.z);
}

// A grid blurs the edge of smoke over a few cells. This wears the blur away, and leaves it ragged.
vec2 detailed(vec2 gas, Detail at) {
    float inside = gas.x / max(at.thickest, 1e-9) + 0.07 * at.noise.x;
    gas.x *= mix(1.0, 0.1 + 1.2 * smoothstep(0.22, 0.42, inside), min(at.strength, 1.0));
    return gas * max(1.0 + at.strength * vec2(0.25 * at.noise.z, 0.16 * at.noise.w), 0.0);
}

#ifdef FINE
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
