#include "frame.glsl"
#include "lighting.glsl"
#include "mottle.glsl"
#ifdef BURN
#include "burning_sheet.glsl"
#endif

uniform vec3 albedo, offset;
uniform mat3 turn;
uniform float mottle;
in vec3 point, smooth_normal;
out vec4 color;

// Noise projected along all three axes, so that it is not stretched on steep faces.
float triplanar_noise(vec3 world_position, vec3 normal) {
    vec3 weights = normal * normal * normal * normal;
    vec3 sides = vec3(mottle_noise(world_position.zy), mottle_noise(world_position.xz), mottle_noise(world_position.xy));
    return dot(sides, weights) * inversesqrt(dot(weights, weights) + 1e-9);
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
    float height = triplanar_noise((point - offset) * turn, normal * turn);
    vec3 surface = albedo * mottled(height, 0.7 * mottle);
    vec3 light = diffuse_lighting(point, bumped(normal, 0.3 * mottle * height), 0.0);
#ifdef BURN
    Char here = char_here();
    color = vec4(apply_fog(charred_sheet(surface, here) * light + embers(here), point), 1.0);
    if (here.left <= 0.0) discard;
#else
    color = vec4(apply_fog(surface * light, point), 1.0);
#endif
}
