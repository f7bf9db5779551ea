#include "frame.glsl"
#include "lighting.glsl"
#include "material.glsl"
#include "veil.glsl"

in vec2 quad_position;
flat in vec4 tint, ball, shading;
flat in mat3 axes;
out vec4 color;

#ifdef BURN
#include "burning_solid.glsl"
flat in vec3 burning;
#endif

void main() {
    float coverage = clamp((1.0 - length(quad_position)) * shading.z + 0.5, 0.0, 1.0) * tint.a;
    if (coverage < 0.004) discard;
    vec3 normal = axes * normalize(vec3(quad_position, sqrt(max(1.0 - dot(quad_position, quad_position), 0.0)) + shading.w));
    vec3 point = ball.xyz + normal * ball.w;
    gl_FragDepth = window_depth(max(view_depth_of(point), near_plane));

    vec3 albedo = tint.rgb, glow = vec3(0.0);
    float shine = shading.x;
#ifdef BURN
    glow = smoulder(burning.xy, 2.0 * normal + burning.z, albedo, shine);
#endif
    vec3 light = shaded(albedo, diffuse_lighting(point, normal, 0.1), specular(point, normal, shine), point, normal) + glow;
    color = vec4(apply_fog(light, point), 1.0 - shading.y) * coverage;
    color = veiled(color, ivec2(gl_FragCoord.xy), view_depth_of(point));
}
