// A strip from a particle back through its trail: two vertices for each point.
#include "frame.glsl"
#include "lighting.glsl"
#include "instance.glsl"

uniform int points;
uniform float newest, interval;  // Seconds back to the first point, and between points.
out float across;
out vec4 tint;
#ifdef IMAGE
out vec2 place;  // The share of its length that is behind, and its image's layer.
#endif

void main() {
    int number = gl_VertexID / (2 * points + 2), at = gl_VertexID / 2 - number * (points + 1);
    ivec2 record = find_record(number, 3 + points);
    Particle p = read_particle(record);
    vec4 drawing = setting(p, DRAWING);
    vec3 point = at == 0 ? p.position : record_texel(record, 2 + at).xyz;
    vec3 before = at <= 1 ? p.position : record_texel(record, 1 + at).xyz;
    vec3 after = record_texel(record, 2 + min(at + 1, points)).xyz;
    float back = at == 0 ? 0.0 : newest + interval * float(at - 1), left = max(1.0 - back / drawing.z, 0.0);
    vec4 material = setting(p, MATERIAL);  // its width at the end, 1 if it lingers
    float life = material.y > 0.0 ? p.life * max(1.0 - back / max(p.age, 1e-9), 0.0) : p.life;

    float radius;
    vec4 color = particle_color(p, life, radius), clip = project(point);
    float pixels = radius * mix(material.x, 1.0, left) * focal / max(clip.w, near_plane);
    float drawn_pixels = max(pixels, MIN_PIXELS);
    vec4 change = view_projection * vec4(before - after, 0.0);
    vec2 along = (change.xy * clip.w - clip.xy * change.w) * viewport;
    along *= inversesqrt(dot(along, along) + 1e-20);

    across = quad_corner().x;
#ifdef IMAGE
    place = vec2(1.0 - back / drawing.z, drawing.y);
    color.a *= pixels / drawn_pixels;
#else
    color.a *= left * left * pixels / drawn_pixels;
#endif
    if (drawing.w >= 2.0 && has_lighting > 0.0) {
        color.rgb *= sky_light + 0.6 * sun_light + point_lighting(point, -forward, 3.0);
    }
    tint = premultiplied(color, point, mod(drawing.w, 2.0) == 1.0);
    gl_Position = moved_by_pixels(clip, vec2(-along.y, along.x) * across * drawn_pixels);
}
