// Ambient occlusion: the share of points over a surface that the depth buffer shows to be in the open.
// Their directions are cosine-weighted, and their distances even, up to `radius`.
#include "frame.glsl"
#include "solid_points.glsl"

uniform int coarseness, samples;
uniform float radius;
out vec2 found;  // That share, and the view depth.

// To the neighbour that is on the same surface: the one that its own neighbour lines up with.
vec3 tangent_along(ivec2 pixel, ivec2 step, vec3 here) {
    float own = solid_at(pixel);
    float ahead = abs(2.0 * solid_at(pixel + step) - solid_at(pixel + 2 * step) - own);
    float behind = abs(2.0 * solid_at(pixel - step) - solid_at(pixel - 2 * step) - own);
    bool is_at_start = any(lessThan(pixel - 2 * step, ivec2(0)));
    bool is_at_end = any(greaterThanEqual(pixel + 2 * step, ivec2(viewport)));
    int side = is_at_start || (ahead < behind && !is_at_end) ? 1 : -1;
    return (solid_in_view(pixel + side * step) - here) * float(side);
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy), pixel = min(texel * coarseness, ivec2(viewport) - 1);
    vec3 here = solid_in_view(pixel);
    vec3 across = normalize(tangent_along(pixel, ivec2(1, 0), here) + 1e-15);
    vec3 normal = normalize(cross(normalize(tangent_along(pixel, ivec2(0, 1), here) + 1e-15), across) + 1e-9);
    mat3 axes = mat3(across, cross(normal, across), normal);

    // Any four by four texels take a whole set between them, so a blur of that size leaves no noise.
    float part = float((texel.x & 3) * 4 + (texel.y & 3)), hidden = 0.0;
    int count = is_solid(pixel) ? samples : 0;
    for (int k = 0; k < count; k++) {
        float number = 16.0 * float(k) + part + 0.5;
        vec2 random = fract(number * vec2(0.7548777, 0.5698403));
        vec2 disc = sqrt(random.x) * vec2(cos(6.2831853 * random.y), sin(6.2831853 * random.y));
        vec3 probe = here + axes * vec3(disc, sqrt(1.0 - random.x)) * (radius * number / float(16 * samples));
        vec2 at = probe.xy * focal / max(w_at(probe.z), 1e-9) + 0.5 * viewport * (1.0 + lens_shift);
        vec3 apart = solid_in_view(ivec2(clamp(at, vec2(0.0), viewport - 1.0))) - here;
        // What is far in front of the probe only hides it from the eye.
        float nearness = 1.0 - smoothstep(1.5 * radius, 2.5 * radius, length(apart));
        bool is_over_surface = dot(apart, normal) > 0.08 * length(apart) + 1e-4 * abs(here.z);
        hidden += is_over_surface && here.z + apart.z < probe.z ? nearness : 0.0;
    }
    found = vec2(1.0 - hidden / float(samples), here.z);
}
