// Lays the marched gas over the picture. Rays that ended at a pixel's own depth count most.
// HAZE also bends what is behind. UNLIT takes the flames' light out of a picture again.
#include "frame.glsl"
#include "gas_rays.glsl"
#include "veil.glsl"

uniform sampler2D source;        // `besides`, of gas_march.frag
uniform sampler2D coverage_map;  // The picture so far.
uniform float tolerance;         // m: rays whose ends are closer than this saw much the same.
out vec4 color;

#ifdef UNLIT
#define LIGHT_MAP source
#else
#define LIGHT_MAP gas_light_map
#endif

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), rays = textureSize(gas_depth_map, 0);
    float reach = reach_of(solid_at(pixel));
    vec2 among_rays = gl_FragCoord.xy / float(coarseness), at = among_rays / vec2(rays);
    vec4 light = vec4(0.0), depths = textureLod(gas_depth_map, at, 0.0);
    float total = 1e-20, overshoot = 0.0;
    // Three by three rays also average their jitter away.
    for (int k = 0; k < (depths.w > 0.0 ? 9 : 0); k++) {
        ivec2 ray = ivec2(among_rays) + ivec2(k % 3, k / 3) - 1;
        vec2 apart = vec2(ray) + 0.5 - among_rays;
        ray = clamp(ray, ivec2(0), rays - 1);
        float its_reach = texelFetch(gas_depth_map, ray, 0).z;
        float mismatch = clamp((its_reach - reach) / tolerance, -100.0, 30.0);
        float weight = exp(-1.1 * dot(apart, apart)) / (1.0 + mismatch * mismatch);
        light += weight * texelFetch(LIGHT_MAP, ray, 0);
        overshoot += weight * max(mismatch, 0.0);
        total += weight;
    }
    // Where every ray passed by a thin solid, only the gas in front of it is kept.
    light *= mix(1.0, share_in_front(depths, reach), smoothstep(1.0, 3.0, overshoot / total)) / total;
#ifdef UNLIT
    color = vec4(-light.rgb, 0.0);
#else
    color = behind_liquid(light, pixel, near_plane + depths.x / max(depths.w, 1e-12));
#endif
#ifdef HAZE
    vec3 haze = textureLod(source, at, 0.0).xyz;
    vec2 bent = gl_FragCoord.xy + haze.xy;
    // What stands in front of the hot gas is neither bent nor smeared into it.
    if (min(reach, reach_of(solid_at(ivec2(bent)))) < near_plane + haze.z) bent = gl_FragCoord.xy;
    color += (1.0 - color.a) * textureLod(coverage_map, bent / viewport, 0.0);
#endif
}
