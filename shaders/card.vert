// Sprites and images that do not face the camera: a quad in space.
#include "frame.glsl"
#include "instance.glsl"
#include "pose.glsl"
#include "flipbook.glsl"
#include "erosion.glsl"
#ifdef BURN
#include "burn.glsl"
#endif

out vec2 quad_position;
out vec3 point;
flat out vec4 tint, form, cell;  // form: shape, layer, radius, 1 if it adds + 2 if it is lit
flat out vec3 facing, erosion, glow;

// Its image's right and top.
mat2x3 sides_of(Particle p, Pose pose, vec4 alignment) {
    if (alignment.w == TUMBLE) {
        mat3 turn = tumbled(p, pose, vec3(0.0, 0.0, 1.0));
        return mat2x3(turn[0], turn[1]);
    }
    vec3 across, top;
    if (alignment.w == UPRIGHT || alignment.w == VELOCITY) {
        top = alignment.w == UPRIGHT ? alignment.xyz : pose.heading;
        across = unit_or(cross(top, toward_eye(p.position)), right);
    } else {
        // Upright on a wall, and with its top toward -Z on a floor.
        vec3 normal = alignment.w == FLAT ? alignment.xyz : pose.normal;
        across = abs(normal.y) > 0.9999 ? vec3(1.0, 0.0, 0.0) : normalize(cross(vec3(0.0, 1.0, 0.0), normal));
        top = normalize(cross(normal, across));
    }
    float c = cos(pose.angle), s = sin(pose.angle);
    return mat2x3(across, top) * mat2(c, s, -s, c);
}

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
