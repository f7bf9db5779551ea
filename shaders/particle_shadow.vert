// A particle as the sun sees it: a quad that faces the sun or, if ORIENTED, is turned as it is drawn.
// An OPAQUE one is a sphere, and goes into the depth map.
#include "frame.glsl"
#include "instance.glsl"
#include "flipbook.glsl"
#include "erosion.glsl"
#ifdef ORIENTED
#include "pose.glsl"
#include "card_sides.glsl"
#endif

uniform int record_texels;
uniform float map_side;  // texels
uniform bool is_sphere;
out vec2 quad_position, slab;  // slab: how deep in the map its middle is, and half its thickness
flat out vec4 form, cell;      // form: shape, layer, opacity, the share of its area that is its own
flat out vec3 erosion;

void main() {
    ivec2 record = find_record(gl_VertexID >> 2, record_texels);
    Particle p = read_particle(record);
    vec4 drawing = setting(p, DRAWING), frames = setting(p, FRAMES), rotation = setting(p, ROTATION);
    float radius, opacity = particle_color(p, p.life, radius).a;
    erosion = erosion_of(p, opacity);
    cell = frame_cell(p, frames);
    quad_position = quad_corner();
#ifdef OPAQUE
    mat4 projection = shadow_projection;
#else
    mat4 projection = smoke_projection;
#endif
    float scale = length(projection[0].xyz);
    // One that would fall between texels is made larger, and stops as much light.
    float growth = max(2.0 * MIN_PIXELS / (map_side * scale * max(radius, 1e-12)), 1.0);
    vec2 reach = min(vec2(frames.w, 1.0 / frames.w), 1.0) * radius;
#ifdef OPAQUE
    growth = 1.0;
#endif
    form = vec4(is_sphere ? 1.0 : drawing.x, drawing.y, opacity, 1.0 / (growth * growth));
#ifdef ORIENTED
    vec4 alignment = setting(p, ALIGNMENT);
    vec2 corner = (quad_position * growth + vec2(0.0, alignment.w == UPRIGHT)) * reach;
    vec3 clip = (projection * vec4(p.position + sides_of(p, read_pose(record, p), alignment) * corner, 1.0)).xyz;
    // A little behind itself, so that it is not in its own shadow.
    slab = vec2(0.5 * clip.z + 0.5 + 6.0 / map_side, 2.0 / map_side);
#else
    float angle = mix(rotation.x, rotation.y, p.seed) + mix(rotation.z, rotation.w, particle_random(p, 61.0)) * p.age;
    vec3 clip = (projection * vec4(p.position, 1.0)).xyz;
    clip.xy += mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * (quad_position * reach) * growth * scale;
    slab = vec2(0.5 * clip.z + 0.5, 0.5 * scale * radius);
    if (is_sphere) slab = vec2(slab.x + 0.5 * slab.y, 0.5 * slab.y);  // Only its far half, likewise.
#endif
    bool casts = opacity * radius > 0.0 && p.position.y + radius > ground_height;
    gl_Position = casts ? vec4(clip.xy, clamp(clip.z, -0.999, 0.999), 1.0) : CULLED;
}
