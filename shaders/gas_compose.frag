// Lays the marched gas over the picture. Rays that ended at a pixel's own depth count most.
// HAZE also bends what is behind. UNLIT takes the flames' light out of a picture again.
#include "frame.glsl"
#include "gas_rays.glsl"
#include "veil.glsl"

uniform sampler2D source;        // `besides`, of gas_march.frag
uniform sampler2D coverage_map;  // The picture so far.
uniform int coarseness;
out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(gas_light_map, 0) - 1;
    float reach = reach_of(solid_at(pixel));
    vec2 among_rays = gl_FragCoord.xy / float(coarseness);
    vec4 light = vec4(0.0), besides = vec4(0.0), depths = vec4(0.0);
    float total = 0.0, ray_reach = 0.0;
    for (int k = 0; k < 9; k++) {
        ivec2 ray = ivec2(among_rays) + ivec2(k % 3, k / 3) - 1;
        vec2 apart = vec2(ray) + 0.5 - among_rays;
        ray = clamp(ray, ivec2(0), last);
        ivec2 low = ray * coarseness;
        float its_reach = reach_of(max(solid_at(low), solid_at(low + coarseness - 1)));
        float mismatch = abs(its_reach - reach) / (0.02 * w_at(min(its_reach, reach)));
        mismatch = min(mismatch, its_reach > reach ? 30.0 : 100.0);
        float weight = exp(-1.1 * dot(apart, apart)) / (1.0 + mismatch * mismatch);
        light += weight * texelFetch(gas_light_map, ray, 0);
        besides += weight * texelFetch(source, ray, 0);
        depths += weight * texelFetch(gas_depth_map, ray, 0);
        ray_reach += weight * mismatch * float(its_reach > reach);
        total += weight;
    }
    // Where every ray passed by a thin solid, only the gas in front of it is kept.
    float share = mix(1.0, share_in_front(depths, reach), smoothstep(1.0, 3.0, ray_reach / total));
    light *= share / total;
    besides *= share / total;
#ifdef UNLIT
    color = vec4(-besides.rgb, 0.0);
#else
    color = behind_liquid(light, pixel, near_plane + depths.x / max(depths.w, 1e-12));
#endif
#ifdef HAZE
    vec2 bent = gl_FragCoord.xy + besides.xy;
    // What stands in front of the gas must not be smeared into it.
    if (reach_of(solid_at(ivec2(bent))) < min(0.95 * reach, near_plane + besides.z)) bent = gl_FragCoord.xy;
    color += (1.0 - color.a) * textureLod(coverage_map, bent / viewport, 0.0);
#endif
}
