#include "frame.glsl"
#include "lighting.glsl"

in vec2 spot;
flat in vec4 tint, ball, finish;
flat in mat3 axes;
out vec4 color;

void main() {
    float cover = clamp((1.0 - length(spot)) * finish.z + 0.5, 0.0, 1.0) * tint.a;
    if (cover < 0.004) discard;
    vec3 normal = axes * normalize(vec3(spot, sqrt(max(1.0 - dot(spot, spot), 0.0)) + finish.w));
    vec3 point = ball.xyz + normal * ball.w;
    gl_FragDepth = depth_of(max(ahead_of(point), near_plane));

    vec3 light = tint.rgb * light_on(point, normal, 0.1) + gloss(point, normal, finish.x);
    color = vec4(fogged(light, point), 1.0 - finish.y) * cover;
}
