// The holes that fire eats in a surface, alike in it and in its shadow, and their glowing rims.
#include "burn.glsl"

in vec2 burning;
in vec3 weave;  // Fixed to the material, in about the mesh's spacing.

// All of it has gone by the latter, before the simulation takes its faces away at 0.85.
const float FIRST_HOLE = 0.4, LAST_SHRED = 0.78;

struct Char {
    float left;    // How much more must burn before there is a hole here.
    float grain;   // From -1 to 1.
    float fibres;  // The same, but finer.
};

// Noise that is finer than a pixel would sparkle, so it fades.
float octave(vec3 at) { return burn_noise(at) * (1.0 - smoothstep(0.5, 1.5, length(fwidth(at)))); }

Char char_here() {
    vec3 broad = ASKEW * weave * 0.45, middle = ASKEW * broad * 2.7, fine = ASKEW * middle * 2.9;
    float fibres = octave(fine);
    float grain = clamp(0.8 * burn_noise(broad) + 0.45 * octave(middle) + 0.2 * fibres, -1.0, 1.0);
    return Char(mix(LAST_SHRED, FIRST_HOLE, 0.5 + 0.5 * grain) - burning.y, grain, fibres);
}

// The light that it gives.
vec3 embers(Char here) {
    // A rim under a pixel wide would break up. It is drawn wider, and fainter.
    float width = max(0.035, 1.5 * fwidth(here.left)), left = max(here.left, 0.0);
    float rim = (1.0 - smoothstep(0.0, width, left)) * sqrt(sqrt(0.035 / width));
    float near = 1.0 - smoothstep(0.0, 0.22, left), pulse = flicker(burning, 2.5 * here.grain + 0.3 * here.fibres);
    float sparks = smoothstep(0.35, 0.9, here.fibres) * near;
    float glow = max(rim * (0.6 + 0.4 * pulse), 0.16 * near * near + 0.4 * sparks * pulse);
    return ember(glow * alight(burning));
}

// A rim that has gone out is grey with ash.
vec3 charred_sheet(vec3 albedo, Char here) {
    vec3 ash = vec3(0.07) * (1.0 - smoothstep(0.0, 0.07, here.left)) * (1.0 + here.fibres);
    return charred(albedo, burning, here.grain) + ash * (1.0 - alight(burning));
}
