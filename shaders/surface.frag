#include "frame.glsl"
#include "lighting.glsl"
#include "mottle.glsl"

uniform vec3 albedo, offset;
uniform float mottle;
in vec3 point, smooth_normal;
out vec4 color;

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
    float rise = solid_patches(point - offset, normal);
    vec3 surface = albedo * mottled(rise, 0.7 * mottle);
    vec3 light = light_on(point, bumped(normal, 0.3 * mottle * rise), 0.0);
    color = vec4(fogged(surface * light, point), 1.0);
}
