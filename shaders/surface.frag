#include "frame.glsl"
#include "lighting.glsl"
#include "mottle.glsl"

uniform vec3 albedo, offset;
uniform float mottle;
in vec3 point, smooth_normal;
in vec2 material;
out vec4 color;

// Gingham, so that the eye can follow how the cloth folds and stretches.
float weave(vec2 checks) {
    vec2 stripes = clamp((abs(fract(checks) - 0.5) - 0.25) / max(fwidth(checks), 1e-6) + 0.5, 0.0, 1.0);
    return 0.5 * (stripes.x + stripes.y);
}

// Patches cast from three sides, so that none is smeared on a cliff.
float solid_patches(vec3 place, vec3 normal) {
    vec3 share = normal * normal * normal * normal;
    vec3 sides = vec3(patches(place.zy), patches(place.xz), patches(place.xy));
    return dot(sides, share) * inversesqrt(dot(share, share) + 1e-9);
}

// The normal of the surface once it is raised by `height` metres.
vec3 bumped(vec3 normal, float height) {
    vec3 across = cross(dFdy(point), normal), along = cross(normal, dFdx(point));
    float area = dot(dFdx(point), across);
    vec3 slope = (across * dFdx(height) + along * dFdy(height)) / (area + 1e-20);
    return normalize(normal - slope + 1e-9);
}

void main() {
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6) * (gl_FrontFacing ? 1.0 : -1.0);
#ifdef CLOTH
    vec3 surface = mix(albedo, 0.55 * albedo + 0.3, weave(material) * weave(material) * 0.8);
    float through = 0.3 * max(-dot(normal, sun_direction), 0.0) * sunshine(point, -normal);
    vec3 light = light_on(point, normal, 0.15) + sun_light * through;
    light = max(light, 0.3 * headlight(point, normal));  // One dropped into the night must be seen.
#else
    float rise = solid_patches(point - offset, normal);
    vec3 surface = albedo * mottled(rise, 0.7 * mottle);
    vec3 light = light_on(point, bumped(normal, 0.3 * mottle * rise), 0.0);
#endif
    color = vec4(fogged(surface * light, point), 1.0);
}
