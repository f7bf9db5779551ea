// A particle's whole flight as a blade. Looks over life run from its root to its tip.
// It is solid, so opacity thins it.
#include "frame.glsl"
#include "ground_clip.glsl"
#include "lighting.glsl"
#include "instance.glsl"

uniform int segments;
centroid out vec3 light;

#ifdef BURN
#include "burn.glsl"
const float STUBBLE = 0.16;  // The share of its length that does not burn.
centroid out vec3 soot_light;
centroid out float below_tip;  // In shares of its whole length.
flat out vec3 tip;  // How far down it is black, how it glows, and how much of that gets through the fog.

// Heat dries it to straw, which it stays once it has been alight.
vec3 withered(vec3 albedo, vec2 burn) {
    float dry = smoothstep(0.1, 0.9, max(burn.x, 0.0) + 6.0 * burn.y);
    vec3 straw = dot(albedo, vec3(0.4, 0.5, 0.1)) * vec3(1.7, 1.1, 0.25);
    return charred(mix(albedo, straw, dry), vec2(min(burn.x, 0.0), 0.25 * burn.y * burn.y), 0.0);
}
#endif

void main() {
    int corners = 2 * segments + 1, number = gl_VertexID / corners, corner = gl_VertexID - number * corners;
    ivec2 record = find_record(number, 4 + BURN_TEXELS);
    Particle p = read_particle(record);
    vec4 field = record_texel(record, 3);  // acceleration, drag rate
    float share = float(corner / 2) / float(segments), taper = 1.0 - share * share;
#ifdef BURN
    vec2 burn = record_texel(record, 4).xy;
    float left = mix(1.0, STUBBLE * (0.6 + 0.8 * particle_random(p, 61.0)), burn.y);
    below_tip = (1.0 - share) * left;
    share *= left;
    // It keeps the width that it had at each height, and ends in a point.
    taper = corner == corners - 1 ? 0.0 : 1.0 - share * share;
#endif
    float t = share * setting(p, DRAWING).z;

    // As in maths/flight.py.
    float z = min(field.w * t, 1e4), second = 0.5 + z * (1.0 / 6.0 + z / 24.0), first = 1.0 + z * second;
    float decay = 1.0 / (1.0 + z * first), reach = first * decay * t;
    vec3 point = p.position + p.velocity * reach + field.xyz * (first - second) * decay * t * t;
    vec3 tangent = normalize(p.velocity * decay + field.xyz * reach + 1e-9);

    float radius;
    vec4 color = particle_color(p, share, radius);
#ifdef SHADOW_PASS
    point += normalize(cross(tangent, sun_direction) + 1e-9) * quad_corner().x * radius * color.a * taper;
    gl_Position = shadow_projection * vec4(point, 1.0);
#else
    vec3 to_eye = toward_eye(point), sideways = normalize(cross(tangent, to_eye) + 1e-9);
    float min_radius = 0.4 * project(point).w / focal * sign(radius);
    point += sideways * quad_corner().x * max(radius, min_radius) * color.a * taper;
    place_vertex(point);

    // Each blade faces its own way, and turns its face to the sky as it bends over.
    float angle = 6.2832 * p.seed;
    vec3 normal = normalize(cross(tangent, vec3(cos(angle), 0.0, sin(angle))) + 1e-6);
    float lean = length(tangent.xz);
    vec3 sun = (0.3 + 0.7 * abs(dot(normal, sun_direction)) + 0.8 * lean * lean) * sun_visibility(point, sun_direction);
    float backlit = pow(max(-dot(to_eye, sun_direction), 0.0), 3.0) * share;
    vec3 incident = sky_light + sun_light * sun * (share + backlit) + point_lighting(point, normal, 3.0);
    if (has_lighting == 0.0) incident = vec3(1.0);
#ifdef BURN
    color.rgb = withered(color.rgb, burn);
    soot_light = apply_fog(SOOT * (0.5 + 2.0 * p.seed * p.seed) * incident, point);
    float caught = smoothstep(0.0, 0.08, burn.y), pulse = 0.55 + 0.45 * flicker(burn, p.seed);
    tip = vec3(caught * mix(0.3, 0.5, burn.y), caught * alight(burn) * pulse, fog_transmittance(point));
#endif
    light = apply_fog(color.rgb * incident * mix(0.25, 1.0, share), point);
#endif
}
