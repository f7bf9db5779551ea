// One page of an emitter's pool, with the rows of compute/particles.py interleaved in fours.
#include "frame.glsl"
#include "particle.glsl"

layout(std430, binding = 0) readonly buffer Pool { uvec4 pool[]; };
layout(std430, binding = 1) readonly buffer Counts { int counts[]; };
uniform int capacity, alive_at, style, salt;
uniform float lag, step_length;  // s

int alive() { return counts[alive_at]; }

vec4 motion_of(int i) { return uintBitsToFloat(pool[capacity + i]); }  // vy, vz, age, lifetime
vec4 look_of(int i) { return uintBitsToFloat(pool[3 * capacity + i]); }  // colour, size, opacity

// As `pack` in render/records.py.
Record record_of(int i) {
    vec4 place = uintBitsToFloat(pool[i]), motion = motion_of(i), look = look_of(i);
    uvec4 before = pool[2 * capacity + i];  // previous, id
    vec3 position = place.xyz;
    float age = motion.z;
    if (lag > 0.0 && age > 0.0) {
        position += (uintBitsToFloat(before.xyz) - position) * min(lag / min(age, step_length), 1.0);
    }
    age = age > 0.0 ? age - lag : 0.0;
    uint seed = (before.w + uint(salt)) * 0x9E3779B1u;
    seed = (seed ^ seed >> 15) * 0x85EBCA6Bu >> 16;
    return Record(
        floatBitsToUint(vec4(position, look.y)),
        floatBitsToUint(vec4(place.w, motion.xy, age)),
        uvec4(floatBitsToUint(vec2(age / motion.w, look.z)), uint(look.x) | 0xFF000000u, uint(style) << 16 | seed));
}
