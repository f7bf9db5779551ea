#include "frame.glsl"
#include "veil.glsl"

noperspective in vec2 quad_position;
flat in vec4 tint;
out vec4 color;

#ifdef GROUND
in float above_ground;
#else
const float above_ground = 1.0;
#endif

#ifdef VEILED
noperspective in float own_depth;
#else
const float own_depth = 0.0;
#endif

#ifdef STREAKS
flat in float half_length;

float soft_falloff() {
    vec2 beside = vec2(max(abs(quad_position.x) - half_length, 0.0), quad_position.y);
    float core = max(1.0 - dot(beside, beside), 0.0);
    float behind = clamp((half_length - quad_position.x) / (2.0 * half_length + 1.0), 0.0, 1.0);
    return core * core * (1.0 - behind * min(half_length, 1.0));
}
#else
float soft_falloff() {
    float core = max(1.0 - dot(quad_position, quad_position), 0.0);
    return core * core;
}
#endif

#ifndef RICH
void main() {
    color = veiled(tint * soft_falloff() * clamp(above_ground, 0.0, 1.0), ivec2(gl_FragCoord.xy), own_depth);
}
#else
const float SOFT = 0.0, DISC = 1.0, SQUARE = 2.0, IMAGE = 3.0, NORMAL_MAP = 4.0;

uniform sampler2DArray images;
uniform sampler2D solid_depth;
flat in vec4 form, cell, sun;
flat in vec3 sunlit;
#ifdef ERODE
#include "eroded.glsl"
flat in vec3 erosion;
#endif

void main() {
    vec4 texel = texture(images, vec3(cell.xy + clamp(quad_position, -1.0, 1.0) * cell.zw, form.y));
    float reach = form.x == DISC ? length(quad_position) : max(abs(quad_position.x), abs(quad_position.y));
    float edge = clamp((1.0 - reach) * form.z + 0.5, 0.0, 1.0);
    vec4 shape = form.x == SOFT ? vec4(soft_falloff())
               : edge * (form.x == IMAGE ? texel : form.x == NORMAL_MAP ? texel.aaaa : vec4(1.0));
#ifdef ERODE
    shape *= uneroded(erosion, quad_position, shape.a);
#endif

    vec2 slope = form.x == NORMAL_MAP ? texel.xy : 0.7 * clamp(quad_position, -1.0, 1.0);
    vec3 normal = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));
    // Never quite dark, as thin smoke lets the sun through.
    float shade = 0.6 + 0.5 * dot(normal, sun.xyz * vec3(1.0, 1.0, 0.5));

    float solid = linear_depth(texelFetch(solid_depth, ivec2(gl_FragCoord.xy), 0).r);
    bool is_hard = form.x == DISC || form.x == SQUARE;
    float fade = clamp((solid - sun.w) * form.w + 1.0, 0.0, 1.0);
    fade = is_hard ? step(1e-6, fade) : fade * clamp(above_ground, 0.0, 1.0);
    color = veiled((tint + vec4(sunlit * shade, 0.0)) * shape * fade, ivec2(gl_FragCoord.xy), own_depth);
}
#endif
