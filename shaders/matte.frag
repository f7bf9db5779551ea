#include "frame.glsl"
#include "lighting.glsl"
#include "material.glsl"
#include "mottle.glsl"
#ifdef WINDOWS
#include "windows.glsl"
#endif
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
    vec3 own_point = (point - offset) * turn, surface = albedo, glow = vec3(0.0);
#ifdef WINDOWS
    vec4 windows = windows_at(own_point, normal * turn);
    surface *= 1.0 - 0.6 * windows.a;
    glow = windows.rgb;
#endif
#ifdef MOTTLED
    float height = triplanar_noise(own_point, normal * turn);
    surface *= mottled(height, 0.7 * mottle);
    normal = bumped(normal, 0.3 * mottle * height);
#endif
#ifdef BURN
    Char here = char_here();
    surface = charred_sheet(surface, here);
    glow += embers(here);
#endif
    vec3 light = shaded(surface, diffuse_lighting(point, normal, 0.0), vec3(0.0), point, normal);
    color = vec4(apply_fog(light + glow, point), 1.0);
#ifdef BURN
    if (here.left <= 0.0) discard;
#endif
}
