// Matt surfaces that shade each other from the sky. The thin ones glow against the sun.
#include "frame.glsl"
#include "lighting.glsl"
#include "mottle.glsl"

in vec3 point, smooth_normal, albedo;
in vec2 shares;  // Of the sky that it sees, and of the sun that shows through it.
out vec4 color;

void main() {
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6);
    float openness = shares.x, translucency = shares.y;
    // Upright furrows, which follow the normal and so stay put as the surface sways.
    float furrows = mottle_noise(vec2(9.0 * normal.x + 5.0 * normal.z, 1.5 * point.y));
    vec3 own = albedo * (translucency > 0.0 ? 1.0 : mottled(furrows, 0.9));

    float behind = max(-dot(toward_eye(point), sun_direction), 0.0);
    float through = translucency * (0.15 + behind * behind);
    vec3 sun = sun_light * sun_visibility(point, translucency > 0.0 ? 0.3 * sun_direction : normal);
    sun *= 0.4 + 0.6 * openness;  // For shadows that are too fine for the map.
    vec3 light = ambient(normal) * openness + point_lighting(point, normal, 0.3);
    light += sun * (wrapped_diffuse(normal, sun_direction, 0.1 + 0.5 * translucency) + through);
    if (has_lighting == 0.0) light = headlight(point, normal) * openness;
    color = vec4(apply_fog(own * light, point), 1.0);
}
