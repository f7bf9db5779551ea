// A mesh for each particle. Mirrors render/mesh_textures.py.
#include "frame.glsl"
#include "ground_clip.glsl"
#include "instance.glsl"
#include "pose.glsl"

uniform sampler2D source;  // Its corners.
uniform int corners;
uniform vec3 half_sides, thin_axis;
uniform float variety;
uniform float clearance;  // m from the surface to the centre of one that rests
out vec3 own_point, uv;  // The last of `uv` is its layer.
flat out vec3 wear;      // opacity, an offset into the noise, how it is textured
#ifndef SHADOW_PASS
out vec3 point, smooth_normal, albedo;
flat out vec3 finish;  // shine, and its burn
#endif

vec4 corner_texel(int texel) {
    int width = textureSize(source, 0).x, row = texel / width;
    return texelFetch(source, ivec2(texel - row * width, row), 0);
}

void main() {
    int number = gl_VertexID / corners, first = 3 * (gl_VertexID - number * corners);
    vec4 place = corner_texel(first), normal = corner_texel(first + 1), paint = corner_texel(first + 2);
    ivec2 record = find_record(number, 3 + POSE_TEXELS + BURN_TEXELS);
    Particle p = read_particle(record);
    Pose pose = read_pose(record, p);
    float radius, alignment = setting(p, ALIGNMENT).w;
    vec4 tint = particle_color(p, p.life, radius), random = particle_randoms(p, 1u), drawing = setting(p, DRAWING);
    vec3 scale = 1.0 - variety * random.xyz, centre = p.position;
    mat3 turn;
    if (alignment == TUMBLE) {
        turn = tumbled(p, pose, thin_axis);
        // Each is a little higher than it need be, so that two which overlap are not in one plane.
        float height = 2.0 * radius * (dot(half_sides * scale, thin_axis) + 0.03 * random.w);
        centre += pose.normal * pose.settled * (height - clearance);
    } else {
        turn = turn_up_to(alignment == VELOCITY ? pose.heading : pose.normal) * turn_about(vec3(0.0, 1.0, 0.0), pose.angle);
    }
    vec3 corner = centre + turn * (place.xyz * scale * 2.0 * radius);
    own_point = place.xyz;
    uv = vec3(place.w, normal.w, drawing.y);
    wear = vec3(tint.a, 200.0 * p.seed, paint.w);
#ifdef SHADOW_PASS
    gl_Position = shadow_projection * vec4(corner, 1.0);
#else
    point = corner;
    smooth_normal = turn * (normal.xyz / scale);
    albedo = tint.rgb * paint.rgb;
    finish = vec3(drawing.z, 0.0, 0.0);
#ifdef BURN
    finish.yz = record_texel(record, 3 + POSE_TEXELS).xy;
#endif
    place_vertex(corner);
#endif
    if (tint.a <= 0.0) gl_Position = CULLED;
}
