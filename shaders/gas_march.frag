// Marches a ray through one box. Boxes are blended from far to near.
#include "frame.glsl"
#include "gas.glsl"
#include "flame.glsl"
#include "gas_detail.glsl"
#include "gas_rays.glsl"

uniform sampler3D smoke_grid, light_grid;
uniform sampler2DShadow shadow_map;
uniform vec3 toward_sun;
uniform float step_length, haze;
uniform bool is_transparent;
layout(location = 0) out vec4 light;    // Premultiplied.
layout(location = 1) out vec4 depths;   // See `gas_depth_map`.
// If transparent, the flames' part of the light. If not, the haze's shift in pixels, and its depth.
layout(location = 2) out vec4 besides;

const float OPAQUE = 0.004;  // A ray ends once so little gets through.

// Henyey and Greenstein's, over that of even scattering.
float phase(float cosine, float g) {
    float base = 1.0 + g * g - 2.0 * g * cosine;
    return (1.0 - g * g) * inversesqrt(base) / base;
}

// From 0 to 1. Any two by two rays sample a step evenly, so a small blur leaves no noise.
float bayer(ivec2 at) {
    int crossed = at.x ^ at.y;
    return (float((crossed & 1) << 3 | (at.y & 1) << 2 | crossed & 2 | at.y >> 1 & 1) + 0.5) / 16.0;
}

float past_solids(vec3 at) {
    bool is_mapped = shadow_texel > 0.0 && max(abs(at.x - 0.5), abs(at.y - 0.5)) < 0.5;
    return is_mapped ? textureLod(shadow_map, vec3(at.xy, min(at.z, 0.9999) - 0.002), 0.0) : 1.0;
}

void main() {
    vec2 aside = (gl_FragCoord.xy * float(coarseness) - 0.5 * viewport * (1.0 + lens_shift)) / focal;
    vec3 sideways = right * aside.x + up * aside.y, ray = forward + sideways * depth_terms.z;
    vec3 start = eye + forward * near_plane + sideways * w_at(near_plane), direction = normalize(ray);
    float depth_per_cell = cell / length(ray), reach = ray_reach();
    vec2 span = crossing(place_of(start), in_box(direction));
    span = vec2(max(span.x, 0.0), min(span.y, (reach - near_plane) / depth_per_cell));
    // A mirrored ray begins where it comes up through the ground.
    if (is_reflection > 0.0) span.x = max(span.x, min((ground_height - start.y) / (max(direction.y, 1e-6) * cell), span.y));
    // Lengths count from where it enters, so that they are as precise from far away.
    vec3 entry = start + direction * cell * span.x, origin = place_of(entry), per_cell = in_box(direction);
    float end = span.y - span.x;
    vec3 shadow_origin = (shadow_projection * vec4(entry, 1.0)).xyz * 0.5 + 0.5;
    vec3 shadow_per_cell = mat3(shadow_projection) * direction * 0.5 * cell;

    // Light scattered more times is less directed, and gets deeper (Wrenninge, 2013).
    float cosine = dot(direction, toward_sun);
    vec3 orders = vec3(0.3 * mix(1.0, phase(cosine, 0.6), 0.5), 0.24 * phase(cosine, 0.15), 0.1);
    vec3 sun = has_lighting > 0.0 ? sun_light : vec3(0.9);

    float jitter = bayer(ivec2(gl_FragCoord.xy));
    float stride = step_length * max(floor(2.0 / step_length), 1.0);
    vec3 scattered = vec3(0.0), emitted = vec3(0.0), moments = vec3(0.0);
    vec4 bend = vec4(0.0);  // Across and up, where along the ray, and the weight of that.
    float through = 1.0, along = 0.0, heat_before = -1.0;
    bool may_skip = true, is_faint = false;
    while (true) {
        // In a loop of its own, as a software renderer would pay for the rest of a skipped step.
        while (may_skip && along < end && is_empty(origin + per_cell * min(along + 0.5 * stride, end))) along += stride;
        if (!(along < end) || through < OPAQUE) break;
        // What is faint, or half hidden, needs fewer steps.
        float piece = min(step_length * (is_faint ? 1.8 : 2.0 - through), end - along), at = along + jitter * piece;
        vec3 place = origin + per_cell * at;
        Detail own = detail_at(place);
        vec2 gas = detailed(smooth_gas_at(own.place), own);

        vec4 smoke = textureLod(smoke_grid, own.place, 0.0);
#ifdef FINE
        // The first cell toward the sun has detail too, so that the detail shades itself.
        Detail next = detail_at(place + 0.5 * in_box(toward_sun));
        vec4 lit = textureLod(light_grid, own.place + in_box(toward_sun), 0.0);
        float sun_depth = lit.a * lit.a + detailed(gas_at(next.place), next).x;
#else
        vec4 lit = textureLod(light_grid, own.place, 0.0);
        float sun_depth = lit.a * lit.a;
#endif
        float sunlit = dot(orders, exp(-sun_depth * vec3(1.0, 0.35, 0.08)));
        sunlit *= past_solids(shadow_origin + shadow_per_cell * at);
        vec3 albedo = clamp(smoke.rgb / max(smoke.a, 1e-12), 0.0, 1.0);
        vec4 glow = glow_of(gas, heat_before < 0.0 ? gas.y : heat_before);
        heat_before = gas.y;

        // The integral over the step is exact for gas that is even along it.
        float depth = glow.a * piece, stopped = depth < 0.01 ? depth * (1.0 - 0.5 * depth) : 1.0 - exp(-depth);
        float seen = through * stopped, seen_length = seen / max(glow.a, 1e-12);
        scattered += albedo * (lit.rgb + sun * sunlit) * gas.x * seen_length;
        emitted += glow.rgb * seen_length;
        moments += seen * vec3(at, at * at, 1.0);
        bend += vec4(own.noise.xy, at, 1.0) * piece * through * gas.y / (gas.y + AMBIENT);  // Hot air is thin.
        through -= seen;
        along = piece < end - along ? along + piece : end;
        may_skip = depth < 1e-4;
        is_faint = glow.a < 0.01 && gas.y < 0.5 * flame_threshold && own.thickest < 0.1;
    }

    float alpha = through < OPAQUE ? 1.0 : 1.0 - through;
    vec2 mean = moments.xy / max(moments.z, 1e-12);
    float clear = fog_transmittance(entry + direction * cell * mean.x);
    light = vec4(min(mix(fog_color * alpha, scattered + emitted, clear), 6e4), alpha);
    float middle = (span.x + mean.x) * depth_per_cell;
    float variance = max(mean.y - mean.x * mean.x, 0.0) * depth_per_cell * depth_per_cell;
    depths = alpha > 0.0 ? alpha * vec4(middle, middle * middle + variance, reach, 1.0) : vec4(0.0);
    // The haze grows as a random walk does, and levels off at a part of a cell.
    float hot_depth = bend.w > 0.0 ? (span.x + bend.z / bend.w) * depth_per_cell : 0.0;
    vec2 pixels = 0.06 * haze * bend.xy * inversesqrt(1.0 + dot(bend.xy, bend.xy) / 16.0) * cell * focal / w_at(near_plane + hot_depth);
    besides = vec4(min(is_transparent ? emitted : vec3(pixels, hot_depth), 6e4), alpha);
}
