// How anything flammable looks. `burn` is its heat and the share that has burnt, as in compute/particles.py.
const vec3 SOOT = vec3(0.012, 0.011, 0.01);
// A turn that hides the lattice of the noise.
const mat3 ASKEW = mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);

// Smooth value noise, from -1 to 1, with a feature in each unit.
float burn_noise(vec3 at) {
    vec3 cell = floor(at), t = at - cell;
    t = t * t * (3.0 - 2.0 * t);
    uvec4 near = uint(int(dot(cell, vec3(1.0, 57.0, 983.0)))) + uvec4(0, 1, 57, 58), far = near + 983u;
    near *= 0x9E3779B1u;
    far *= 0x9E3779B1u;
    near = (near ^ near >> 15) * 0x85EBCA6Bu;
    far = (far ^ far >> 15) * 0x85EBCA6Bu;
    vec4 corners = mix(vec4(ivec4(near >> 16)), vec4(ivec4(far >> 16)), t.z);
    vec2 sides = mix(corners.xy, corners.zw, t.y);
    return mix(sides.x, sides.y, t.x) / 32768.0 - 1.0;
}

// From 0 to 1. Only what is alight, or has only just gone out, glows.
float alight(vec2 burn) { return smoothstep(0.6, 1.0, burn.x) * (1.0 - smoothstep(0.92, 1.0, burn.y)); }

// The light of an ember: dull red at 0.3, orange at 0.6, and at 1 a yellow that blooms.
vec3 ember(float glow) {
    float square = glow * glow;
    return vec3(7.0, 0.25 + 1.5 * square, 0.02 + 0.16 * square * square) * square;
}

// From 0 to 1: each `phase` brightens and dims in its own time as the burning goes on.
float flicker(vec2 burn, float phase) { return 0.5 + 0.5 * sin(6.2831853 * (phase + 4.0 * burn.y)); }

// From 0 to 1. `grain`, from -1 to 1, makes it patchy.
float blackened(vec2 burn, float grain) { return smoothstep(0.0, 0.27 - 0.16 * grain, burn.y); }

// Darker while wet, brown when scorched, and then black.
vec3 charred(vec3 albedo, vec2 burn, float grain) {
    float scorched = smoothstep(0.1, 1.0, max(burn.x, 0.0) * (0.8 + 0.3 * grain) + 4.0 * burn.y);
    vec3 brown = mix(albedo, vec3(dot(albedo, vec3(0.33))), 0.6) * vec3(0.42, 0.19, 0.05);
    vec3 color = mix(albedo, brown, scorched) * (1.0 + 0.4 * clamp(burn.x, -1.0, 0.0));
    // Mixed as roots, since the eye would see the last of a linear fade as a step.
    color = mix(sqrt(max(color, 0.0)), sqrt(SOOT), blackened(burn, grain));
    return color * color;
}
