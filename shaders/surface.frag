#include "frame.glsl"
#include "lighting.glsl"
#include "mottle.glsl"

uniform vec3 albedo;
uniform float mottle;
uniform bool is_cloth;
in vec3 point, smooth_normal;
in vec2 material;
out vec4 color;

// Gingham, so that the eye can follow how the cloth folds and stretches.
float weave(vec2 checks) {
    vec2 stripes = clamp((abs(fract(checks) - 0.5) - 0.25) / max(fwidth(checks), 1e-6) + 0.5, 0.0, 1.0);
    return 0.5 * (stripes.x + stripes.y);
}

void main() {
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 surface = albedo * mottling(material, mottle), light;
    if (is_cloth) {
        surface = mix(albedo, 0.55 * albedo + 0.3, weave(material) * weave(material) * 0.8);
        float through = 0.3 * max(-dot(normal, sun_direction), 0.0) * sunshine(point, -normal);
        light = light_on(point, normal, 0.15) + sun_light * through;
    } else {
        light = light_on(point, normal, 0.0);
    }
    color = vec4(fogged(surface * light, point), 1.0);
}
