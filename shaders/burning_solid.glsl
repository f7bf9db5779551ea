// Char with glowing patches, on a rod or a sphere.
#include "burn.glsl"

// Chars `albedo`, dulls `shine`, and returns the light that it gives. `at` is fixed to the solid, in radii.
vec3 smoulder(vec2 burn, vec3 at, inout vec3 albedo, inout float shine) {
    float broad = burn_noise(ASKEW * at * 0.9), fine = burn_noise(at * ASKEW * 2.7);
    float grain = 0.7 * broad + 0.45 * fine, black = blackened(burn, grain);
    albedo = charred(albedo, burn, grain);
    shine *= 1.0 - black;
    float patches = smoothstep(-0.15, 0.75, grain + 0.3 * burn.y - 0.15);
    return ember(alight(burn) * black * patches * (0.55 + 0.35 * flicker(burn, broad)));
}
