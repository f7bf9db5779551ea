// A liquid's drop. NEAREST gives its colour and its distance past the near plane; else its optical depth.
#include "frame.glsl"
uniform sampler2D solid_depth;
in vec2 quad_position;
flat in vec4 tint, ball, shading;
out vec4 color;

void main() {
    float inside = 1.0 - dot(quad_position, quad_position);
    if (inside <= 0.0) discard;
    float view_depth = view_depth_of(ball.xyz) - sqrt(inside) * ball.w;
#ifdef NEAREST
    gl_FragDepth = window_depth(max(view_depth, near_plane));
    color = vec4(tint.rgb, max(view_depth - near_plane, 1e-20));
#else
    float solid = linear_depth(texelFetch(solid_depth, ivec2(gl_FragCoord.xy), 0).r);
    float optical_depth = view_depth < solid ? inside * ball.w / shading.x : 0.0;
    color = vec4(optical_depth, inside * inside, 0.0, 0.0) * tint.a;
#endif
}
