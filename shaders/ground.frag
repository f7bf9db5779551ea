#include "frame.glsl"
#include "lighting.glsl"
#include "material.glsl"
#include "mottle.glsl"
#ifdef RIPPLES
#include "ripples.glsl"
#endif

uniform vec3 albedo;
uniform float grid, mottle;
in vec4 world_position;
out vec4 color;

// Lines a pixel wide, which fade before they would crowd into moire.
float grid_lines(vec2 cells) {
    vec2 per_pixel = fwidth(cells);
    vec2 coverage = clamp(1.0 - abs(fract(cells - 0.5) - 0.5) / per_pixel, 0.0, 1.0);
    return max(coverage.x, coverage.y) * (1.0 - smoothstep(0.03, 0.3, max(per_pixel.x, per_pixel.y)));
}

#ifdef REFLECTION
#include "reflection.glsl"
uniform float reflection;

// The mirrored camera saw through all the fog on the way, and saw the lamps themselves.
vec3 mirroring(vec3 surface, vec3 diffuse, vec3 point, vec3 normal, vec3 waves) {
    float alpha = pbr.x * pbr.x, deviation = sqrt(0.5 * alpha * alpha + waves.z);
    vec3 base = mix(vec3(reflection), surface, pbr.y), back = toward_eye(point);
    vec3 share = schlick(base, max(base, 1.0 - pbr.x), dot(normal, back));
    vec3 own = apply_fog(surface * diffuse * (1.0 - pbr.y), point);
    // A GPU's half floats overflow to infinity, of which a mix is not a number.
    vec3 light = mix(own, min(reflection_at(back, waves.xy, deviation), 6e4), share);
#ifdef SUNNY
    light += sun_highlight(base, sqrt(1.414 * deviation), point, normal) * fog_transmittance(point);
#endif
    return light;
}
#endif

void main() {
    vec3 point = world_position.xyz / max(world_position.w, 1e-7), surface = albedo, waves = vec3(0.0);
#ifdef PATTERNED
    surface *= mottled(mottle_noise(point.xz), mottle);
    if (grid > 0.0) surface *= 1.0 + 0.7 * grid_lines(point.xz / grid);
#endif
#ifdef RIPPLES
    waves = ripples_at(point.xz);
#endif
    vec3 normal = normalize(vec3(-waves.x, 1.0, -waves.y));
    vec3 light = has_lighting > 0.0 ? diffuse_lighting(point, normal, 0.0) : vec3(1.0);
#ifdef REFLECTION
    color = vec4(mirroring(surface, light, point, normal, waves), 1.0);
#else
    color = vec4(apply_fog(shaded(surface, light, vec3(0.0), point, normal), point), 1.0);
#endif
}
