#include "frame.glsl"

const float UNTEXTURED = 0.0, CUT_OUT = 2.0;

uniform sampler2DArray images;
uniform sampler2D noise_map;
in vec3 own_point, uv;
flat in vec3 wear;

#ifndef SHADOW_PASS
#include "lighting.glsl"
#include "material.glsl"
#ifdef BURN
#include "burning_solid.glsl"
#endif
uniform float translucency;
in vec3 point, smooth_normal, albedo;
flat in vec3 finish;
out vec4 color;
#endif

// A solid cannot be faint, so it is eaten away. About the share `wear.x` of it is left.
bool is_eaten() {
    float noise = textureLod(noise_map, 0.12 * (own_point.xz + own_point.y * vec2(0.7, -0.6)) + wear.y, 0.0).r;
    return wear.x < 1.0 / (1.0 + exp(13.5 * (0.5 - noise)));
}

void main() {
    vec4 texel = mix(texture(images, uv), vec4(1.0), float(wear.z == UNTEXTURED));
    if ((wear.z == CUT_OUT && texel.a < 0.5) || (wear.x < 1.0 && is_eaten())) discard;
#ifndef SHADOW_PASS
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6), own = albedo * texel.rgb / max(texel.a, 1e-3);
    normal = faceforward(normal, -toward_eye(point), normal);
    vec3 glow = vec3(0.0);
    float shine = finish.x;
#ifdef BURN
    glow = smoulder(finish.yz, 4.0 * own_point + wear.y, own, shine);
#endif
    vec3 light = diffuse_lighting(point, normal, 0.05 + 0.4 * translucency);
    if (translucency > 0.0) {
        light += translucency * sun_light * max(-dot(normal, sun_direction), 0.0) * sun_visibility(point, -normal);
    }
    color = vec4(apply_fog(shaded(own, light, 0.5 * specular(point, normal, shine), point, normal) + glow, point), 1.0);
#endif
}
