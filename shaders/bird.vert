// Two beating wings along the velocity: a strip of tip, nose, tail and tip.
#include "frame.glsl"
#include "ground_clip.glsl"
#include "lighting.glsl"
#include "instance.glsl"

#ifndef SHADOW_PASS
flat out vec4 tint;
#endif

void main() {
    Particle p = read_particle(find_record(gl_VertexID >> 2, 3));
    float radius;
    vec3 albedo = particle_color(p, p.life, radius).rgb;
    vec3 ahead = normalize(p.velocity + vec3(1e-6, 0.0, 0.0));
    vec3 side = normalize(cross(ahead, vec3(1e-4, 1.0, 1e-4))), above = cross(side, ahead);
    float beat = 0.25 + 0.6 * sin(6.2831853 * (p.age * setting(p, DRAWING).z * (0.8 + 0.4 * p.seed) + p.seed));
    int corner = gl_VertexID & 3;
    float wing = corner < 3 ? -1.0 : 1.0;  // A flat value is the last corner's, so each wing has its own.
    vec3 tip = side * wing * cos(beat) + above * sin(beat) - 0.45 * ahead;
    vec3 point = p.position + radius * (corner == 1 ? 0.7 * ahead : corner == 2 ? -0.2 * ahead : tip);
#ifdef SHADOW_PASS
    gl_Position = shadow_projection * vec4(point, 1.0);
#else
    vec3 normal = above * cos(beat) - side * wing * sin(beat);
    normal *= sign(dot(normal, toward_eye(point)));
    tint = vec4(apply_fog(albedo * diffuse_lighting(point, normal, 0.4), point), 1.0);
    place_vertex(point);
#endif
}
