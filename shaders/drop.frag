// A liquid's drop. NEAREST gives its colour and its distance past the near plane; else its murk.
#include "frame.glsl"
uniform sampler2D solid_depth;
in vec2 spot;
flat in vec4 tint, ball, finish;
out vec4 color;

void main() {
    float inside = 1.0 - dot(spot, spot);
    if (inside <= 0.0) discard;
    float ahead = ahead_of(ball.xyz) - sqrt(inside) * ball.w;
#ifdef NEAREST
    gl_FragDepth = depth_of(max(ahead, near_plane));
    color = vec4(tint.rgb, max(ahead - near_plane, 1e-20));
#else
    float solid = ahead_at(texelFetch(solid_depth, ivec2(gl_FragCoord.xy), 0).r);
    float through = ahead < solid ? inside * ball.w / finish.x : 0.0;
    color = vec4(through, inside * inside, 0.0, 0.0) * tint.a;
#endif
}
