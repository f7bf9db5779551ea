// Sprites and images that do not face the camera: a quad in space.
#include "frame.glsl"
#include "instance.glsl"
#include "pose.glsl"
#include "card_sides.glsl"
#include "flipbook.glsl"
#include "erosion.glsl"
#ifdef BURN
#include "burn.glsl"
#endif

out vec2 quad_position;
out vec3 point;
flat out vec4 tint, form, cell;  // form: shape, layer, radius, 1 if it adds + 2 if it is lit
flat out vec3 facing, erosion, glow;
flat out float is_shadowed;

void main() {
    ivec2 record = find_record(gl_VertexID >> 2, 3 + POSE_TEXELS + BURN_TEXELS);
    Particle p = read_particle(record);
    vec4 drawing = setting(p, DRAWING), frames = setting(p, FRAMES), alignment = setting(p, ALIGNMENT);
    float radius;
    tint = particle_color(p, p.life, radius);
    erosion = erosion_of(p, tint.a);
    glow = vec3(0.0);
#ifdef BURN
    vec2 burn = record_texel(record, 3 + POSE_TEXELS).xy;
    tint.rgb = charred(tint.rgb, burn, 0.0);
    glow = ember(alight(burn) * blackened(burn, 1.0) * (0.3 + 0.25 * flicker(burn, p.seed)));
#endif
    form = vec4(drawing.xy, radius, drawing.w);
    is_shadowed = float(takes_shadows(p));
    cell = frame_cell(p, frames);

    // As a sprite does, a tiny one keeps its light and does not shimmer.
    float pixels = radius * focal / max(project(p.position).w, near_plane);
    float growth = max(MIN_PIXELS / max(pixels, 1e-9), 1.0);
    tint.a /= growth * growth;
    mat2x3 sides = sides_of(p, read_pose(record, p), alignment);
    facing = cross(sides[0], sides[1]);
    quad_position = quad_corner();
    vec2 foot = vec2(0.0, alignment.w == UPRIGHT);
    point = p.position + sides * ((quad_position + foot) * min(vec2(frames.w, 1.0 / frames.w), 1.0) * radius * growth);
    gl_Position = tint.a > 0.0 && radius > 0.0 ? project(point) : CULLED;
}
