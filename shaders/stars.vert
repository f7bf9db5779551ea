#include "frame.glsl"

uniform float brightness;
in vec4 star;  // direction, magnitude from 0 to 1
out vec2 corner;
out vec3 light;

void main() {
    corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) - 1.0;
    // As in the sky, there is perspective even in an orthographic view.
    vec3 seen = star.xyz * mat3(right, up, forward);
    vec2 place = 2.0 * focal * seen.xy / viewport + lens_shift * seen.z;
    float radius = viewport.y / 600.0, drawn_pixels = max(radius, 1.5);
    vec3 tint = mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.85, 0.7), fract(star.w * 97.0));
    float height = fog_density > 0.0 ? smoothstep(0.0, 0.25, star.y) : 1.0;
    light = tint * brightness * height * (0.04 + pow(star.w, 12.0)) * pow(radius / drawn_pixels, 2.0);
    // A GPU's z / w may fall short of 1, and a star would then hide clouds and count as a solid.
    gl_Position = seen.z > 1e-3 ? moved_by_pixels(vec4(place / seen.z, 1.0, 1.0), corner * drawn_pixels) : CULLED;
}
