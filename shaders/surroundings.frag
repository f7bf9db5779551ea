#include "frame.glsl"

in vec3 point;
centroid in vec3 light;
out vec4 color;

#ifdef WINDOWS
#include "windows.glsl"
flat in vec3 facing;
flat in vec2 window_factors;
#else
#include "mottle.glsl"
uniform float extent;  // m, to where the hills begin
#endif

void main() {
    vec3 total = light;
#ifdef WINDOWS
    vec4 windows = windows_at((point - vec3(0.0, ground_height, 0.0)) * window_factors.x, facing);
    total = total * (1.0 - 0.6 * windows.a * sign(window_factors.y)) + windows.rgb * window_factors.y;
#else
    // Woods or scrub. They are laid around the ring, and up the slopes that face its middle.
    float uphill = (0.4 * length(point.xz) + point.y - ground_height) / extent;
    vec2 at = vec2(330.0 * abs(atan(point.x, -point.z)) + 70.0 * point.x / extent, 420.0 * uphill);
    float patches = mottle_noise(at);
    total *= mottled(patches, 0.7) * mix(1.1, 0.6, smoothstep(0.0, 0.1, patches + 0.4 * mottle_noise(0.23 * at.yx)));
#endif
    color = vec4(mix(fog_color, total, fog_transmittance(point)), 1.0);
}
