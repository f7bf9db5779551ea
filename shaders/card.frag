// It tests its own depth, with enough slack to lie in a surface without fighting it.
#include "frame.glsl"
#include "lighting.glsl"
#include "veil.glsl"
#include "eroded.glsl"

const float SOFT = 0.0, DISC = 1.0, IMAGE = 3.0, NORMAL_MAP = 4.0;

uniform sampler2DArray images;
uniform sampler2D solid_depth;
uniform bool is_clipped;  // It shows only where a surface is close to its plane.
in vec2 quad_position;
in vec3 point;
flat in vec4 tint, form, cell;
flat in vec3 facing, erosion, glow;
flat in float is_shadowed;
out vec4 color;

vec4 shape_here() {
    vec4 texel = texture(images, vec3(cell.xy + clamp(quad_position, -1.0, 1.0) * cell.zw, form.y));
    float reach = form.x == DISC ? length(quad_position) : max(abs(quad_position.x), abs(quad_position.y));
    float edge = clamp((1.0 - reach) / max(fwidth(reach), 1e-6), 0.0, 1.0);
    float core = max(1.0 - dot(quad_position, quad_position), 0.0);
    return form.x == SOFT ? vec4(core * core) : edge * (form.x == IMAGE ? texel : form.x == NORMAL_MAP ? texel.aaaa : vec4(1.0));
}

void main() {
    vec4 shape = shape_here();
    shape *= uneroded(erosion, quad_position, shape.a);

    vec3 back = toward_eye(point), normal = faceforward(facing, -back, facing);
    float own = view_depth_of(point), solid = linear_depth(texelFetch(solid_depth, ivec2(gl_FragCoord.xy), 0).r);
    // A multisampled depth is not that of the pixel's centre.
    float slack = fwidth(own) + 0.001 * abs(own) + 0.02 * form.z;
    float seen = step(own - slack, solid);
    if (is_clipped) {
        float gap = max(abs(solid - own) - 3.0 * slack, 0.0) * dot(normal, back) / max(-dot(back, forward), 0.1);
        seen *= 1.0 - smoothstep(0.15, 0.4, gap / form.z);
    }

    vec3 light = tint.rgb;
    if (form.w >= 2.0 && has_lighting > 0.0) light *= diffuse_lighting(point, normal, 0.1);
#ifdef UNLIT_SHADOWS
    else if (is_shadowed > 0.0) light *= unlit_shade(sun_visibility(point, sun_direction));
#endif
    light += glow;
    vec4 own_color = mod(form.w, 2.0) == 1.0 ? vec4(light * fog_transmittance(point), 0.0) : vec4(apply_fog(light, point), 1.0);
    color = veiled(own_color * shape * (tint.a * seen), ivec2(gl_FragCoord.xy), own);
}
