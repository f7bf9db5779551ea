// A wire around a path from `start` to `end`. render/rods.py describes the meshes.
#include "frame.glsl"
#include "ground_clip.glsl"

in vec4 path;
in vec3 outward, start, end;
in float radius;
#ifndef SHADOW_PASS
in vec4 instance_color;
out vec3 point, smooth_normal;
flat out vec4 material;
#endif
#ifdef BURN
in vec2 burn;
flat out vec2 burning;
out vec3 own_point;  // In radii, and far from any other rod's.
#endif

void main() {
    vec3 along = start == end ? vec3(0.0, 0.0, 1.0) : normalize(end - start);
    vec3 side = normalize(cross(along, abs(along.z) < 0.95 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0)));
    mat3 axes = mat3(side, cross(along, side), along);
    vec3 world_position = mix(start, end, path.z) + axes * (vec3(path.xy, 0.0) + outward * path.w) * radius;
#ifdef SHADOW_PASS
    gl_Position = shadow_projection * vec4(world_position, 1.0);
#else
    point = world_position;
    smooth_normal = axes * outward;
    material = instance_color;
    place_vertex(world_position);
#endif
#ifdef BURN
    burning = burn;
    // It thins as it burns, and its pattern must not slide, so its length is taken as fixed.
    own_point = vec3(path.xy, start == end ? 0.0 : 5.0 * path.z) + outward * path.w + 7.3 * float(gl_InstanceID % 256);
#endif
}
