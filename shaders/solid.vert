// One mesh in many poses.
#include "frame.glsl"
#include "ground_clip.glsl"

in vec3 position, centre;
in vec4 orientation;  // A unit quaternion.
#ifndef SHADOW_PASS
in vec3 normal, tint;
out vec3 point, smooth_normal, own_point, own_normal;
flat out vec4 material;  // albedo, and an offset into the noise
#endif

vec3 rotated(vec3 a) {
    vec3 twice = 2.0 * cross(orientation.xyz, a);
    return a + orientation.w * twice + cross(orientation.xyz, twice);
}

void main() {
#ifdef SHADOW_PASS
    gl_Position = shadow_projection * vec4(centre + rotated(position), 1.0);
#else
    point = centre + rotated(position);
    smooth_normal = rotated(normal);
    own_point = position;
    own_normal = normal;
    material = vec4(tint, float(gl_InstanceID % 256) * 7.3);
    place_vertex(point);
#endif
}
