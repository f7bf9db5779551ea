// A line as a quad, since core profiles have no wide lines.
#include "frame.glsl"

in vec3 start, end;
in vec4 instance_color;
out float across;
out vec4 tint;

vec4 in_front(vec4 clip, vec4 other) {
    float nearest = 1.01 * near_plane;
    return clip.w >= nearest ? clip : mix(clip, other, (nearest - clip.w) / (other.w - clip.w));
}

void main() {
    vec4 a = project(start), b = project(end);
    tint = vec4(instance_color.rgb, 1.0) * instance_color.a;
    across = float(gl_VertexID & 1) * 2.0 - 1.0;
    if (max(a.w, b.w) < 1.02 * near_plane) {
        gl_Position = CULLED;
        return;
    }
    vec4 from = in_front(a, b), to = in_front(b, a);
    vec2 along = normalize(pixel_of(to) - pixel_of(from) + 1e-6);
    vec2 sideways = vec2(-along.y, along.x) * across * max(viewport.y / 480.0, 1.25);
    gl_Position = moved_by_pixels(gl_VertexID < 2 ? from : to, sideways);
    gl_Position.z -= 10.0 * depth_bias();
}
