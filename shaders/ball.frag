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
    gl_FragDepth = depth_of(max(dot(point - eye, forward), near_plane));

    float highlight = pow(max(dot(normal, normalize(sun_direction + axes[2])), 0.0), 8.0 + 80.0 * finish.x);
    float rim = 1.0 - max(dot(normal, axes[2]), 0.0);
    vec3 gloss = (sun_light * highlight * sunshine(point, normal) + sky_light * rim * rim * rim) * finish.x;
    vec3 light = tint.rgb * light_on(point, normal, 0.1) + gloss;
    color = vec4(fogged(light, point), 1.0 - finish.y) * cover;
}
