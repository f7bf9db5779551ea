// A quad that just covers a sphere. The fragment shader finds the surface.
#include "frame.glsl"
#include "particle.glsl"

out vec2 spot;
flat out vec4 tint, ball, finish;  // ball: centre, radius. finish: shine, adds, pixels, cone
flat out mat3 axes;

void main() {
    Particle p = read_particle((gl_VertexID >> 2) * 3);
    vec4 drawing = setting(p, DRAWING);
    float radius;
    tint = look(p, p.life, radius);
    float w = project(p.position).w;
    float pixels = radius * focal / w, drawn = max(pixels, 1.0);
    tint.a *= pixels * pixels / (drawn * drawn);
    radius *= drawn / max(pixels, 1e-9);

    vec3 back = toward_eye(p.position), sideways = normalize(cross(up, back));
    axes = mat3(sideways, cross(back, sideways), back);
    // The outline is where the cone from the eye touches the sphere.
    float cone = is_parallel > 0.0 ? 0.0 : radius / distance(eye, p.position);
    float widening = inversesqrt(max(1.0 - cone * cone, 1e-4));
    ball = vec4(p.position, radius);
    finish = vec4(drawing.z, mod(drawing.w, 2.0), drawn, cone);
    spot = quad_corner() * (1.0 + 0.5 / drawn);
    vec4 clip = project(p.position + axes * vec3(spot * radius * widening, 0.0));
    gl_Position = ahead_of(p.position) > near_plane && cone < 1.0 && tint.a > 0.0 ? clip : HIDDEN;
}
