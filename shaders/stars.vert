#include "frame.glsl"

uniform float brightness;
in vec4 star;  // direction, magnitude from 0 to 1
out vec2 corner;
out vec3 light;

void main() {
    corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    vec4 clip = view_projection * vec4(star.xyz, 0.0);
    float radius = viewport.y / 600.0, drawn = max(radius, 1.5);
    vec3 tint = mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.85, 0.7), fract(star.w * 97.0));
    float height = fog_density > 0.0 ? smoothstep(0.0, 0.25, star.y) : 1.0;
    light = tint * brightness * height * (0.04 + pow(star.w, 12.0)) * pow(radius / drawn, 2.0);
    gl_Position = clip.w > 0.0 ? moved_by_pixels(vec4(clip.xy, 0.0, clip.w), corner * drawn) : HIDDEN;
}
