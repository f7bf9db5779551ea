// A quad that just covers a sphere. The fragment shader finds the surface.
#include "frame.glsl"
#include "instance.glsl"

out vec2 quad_position;
flat out vec4 tint, ball, shading;  // ball: centre, radius. shading: shine, is additive, radius in pixels, cone
flat out mat3 axes;
#ifdef BURN
flat out vec3 burning;  // Its burn, and an offset into the noise.
#endif

void main() {
    ivec2 record = find_record(gl_VertexID >> 2, 3 + BURN_TEXELS);
    Particle p = read_particle(record);
    vec4 drawing = setting(p, DRAWING);
    float radius;
    tint = particle_color(p, p.life, radius);
#ifdef BURN
    burning = vec3(record_texel(record, 3).xy, 200.0 * p.seed);
#endif
    float w = project(p.position).w;
    float pixels = radius * focal / w, drawn_pixels = max(pixels, 1.0);
    tint.a *= pixels * pixels / (drawn_pixels * drawn_pixels);
    radius *= drawn_pixels / max(pixels, 1e-9);

    vec3 back = toward_eye(p.position), sideways = normalize(cross(up, back));
    axes = mat3(sideways, cross(back, sideways), back);
    // The outline is where the cone from the eye touches the sphere.
    float cone = is_orthographic > 0.0 ? 0.0 : radius / distance(eye, p.position);
    float widening = inversesqrt(max(1.0 - cone * cone, 1e-4));
    ball = vec4(p.position, radius);
    shading = vec4(drawing.z, mod(drawing.w, 2.0), drawn_pixels, cone);
    quad_position = quad_corner() * (1.0 + 0.5 / drawn_pixels);
    vec4 clip = project(p.position + axes * vec3(quad_position * radius * widening, 0.0));
    gl_Position = view_depth_of(p.position) > near_plane && cone < 1.0 && tint.a > 0.0 ? clip : CULLED;
}
