centroid in vec3 light;
out vec4 color;

#ifdef BURN
#include "burn.glsl"
centroid in vec3 soot_light;
centroid in float below_tip;
flat in vec3 tip;

void main() {
    float black = tip.x > 0.0 ? 1.0 - smoothstep(0.55 * tip.x, tip.x, below_tip) : 0.0;
    vec3 glow = ember(tip.y * (1.0 - smoothstep(0.02, 0.16, below_tip)));
    color = vec4(mix(light, soot_light, black) + glow * tip.z, 1.0);
}
#else
void main() { color = vec4(light, 1.0); }
#endif
