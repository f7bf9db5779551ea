// The light that leaves a solid. PBR is glTF's metallic-roughness model, and then `highlight`, which
// follows from `shine`, goes unused. `diffuse` is what a white matt surface would give.
#ifdef PBR
#include "ggx.glsl"

uniform vec3 pbr;  // roughness, metal, glow

vec3 shaded(vec3 albedo, vec3 diffuse, vec3 highlight, vec3 point, vec3 normal) {
    vec3 base = mix(vec3(DIELECTRIC), min(albedo, 1.0), pbr.y), back = toward_eye(point);
    vec3 mirrored = reflectance(base, pbr.x, dot(normal, back));
    vec3 light = albedo * (diffuse * (1.0 - pbr.y) * (1.0 - mirrored) + pbr.z);
    light += mirrored * environment(point, reflect(-back, normal), pbr.x);
    return light + sun_highlight(base, pbr.x, point, normal) + lamp_highlights(base, pbr.x, point, normal);
}
#else
vec3 shaded(vec3 albedo, vec3 diffuse, vec3 highlight, vec3 point, vec3 normal) { return albedo * diffuse + highlight; }
#endif
