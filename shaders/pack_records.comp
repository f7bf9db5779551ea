// Appends the records of a run of a page's particles to those of a layer.
// With SELECTED the run is of the members of an index set. TRAIL, FIELD and POSE add texels.
// FOAM takes the air in each drop from a row.
layout(local_size_x = 256) in;
#include "pool.glsl"
#include "record_layout.glsl"

layout(rgba32ui, binding = 0) writeonly uniform uimage2D records;
layout(std430, binding = 2) buffer Ends { ivec4 ends[]; };  // Work groups and records, before each run.
uniform int run, first, most, texels;

#ifdef SELECTED
// An `IndexSet` of compute/gpu/scan.py.
layout(std430, binding = 3) readonly buffer Members { uint members[]; };
uniform int total_at, before_at, words_at, words;

int available() { return int(members[total_at]); }

int index_of(int rank) {
    int low = 0, high = words - 1;
    while (low < high) {
        int middle = (low + high + 1) >> 1;
        if (int(members[before_at + middle]) <= rank) low = middle; else high = middle - 1;
    }
    uint bits = members[words_at + low];
    for (int k = int(members[before_at + low]); k < rank; k++) bits &= bits - 1u;
    return 32 * low + findLSB(bits);
}
#else
int available() { return alive(); }
int index_of(int rank) { return rank; }
#endif

uniform int trail_row, latest, foam_row;

uint bits_in_row(int row, int i) { return pool[(row >> 2) * capacity + i][row & 3]; }

#ifdef POSE
uniform int pose_row, normal_row;  // Negative if there is none.

vec3 vector_in_rows(int row, int i) {
    return uintBitsToFloat(uvec3(bits_in_row(row, i), bits_in_row(row + 1, i), bits_in_row(row + 2, i)));
}

// As `_pack_poses` in render/records.py.
void store_pose(ivec2 at, int i, float age) {
    vec4 lying = vec4(0.0, 1.0, 0.0, 0.0), flying = vec4(0.0, 0.0, 0.0, age);
    if (normal_row >= 0) lying.xyz = vector_in_rows(normal_row, i);
    if (pose_row >= 0) {
        vec3 contact = vector_in_rows(pose_row, i);
        lying = vec4(contact == vec3(0.0) ? lying.xyz : contact, uintBitsToFloat(bits_in_row(pose_row + 3, i)));
        float airtime = uintBitsToFloat(bits_in_row(pose_row + 7, i)) - (lying.w == 0.0 ? lag : 0.0);
        flying = vec4(vector_in_rows(pose_row + 4, i), max(airtime, 0.0));
    }
    imageStore(records, at + ivec2(3, 0), floatBitsToUint(lying));
    imageStore(records, at + ivec2(4, 0), floatBitsToUint(flying));
}
#endif

#ifdef FIELD
layout(std430, binding = 3) readonly buffer Field { uvec4 field[]; };
#endif

#ifdef FLIPBOOK
// As in render/ages.py.
const int KNOTS = 24;
uniform float first_knot, drifts[KNOTS];

float drift(float age) {
    int power;
    float share = 2.0 * frexp(max(age / first_knot, 1.0), power) - 1.0;
    return mix(drifts[min(power - 1, KNOTS - 1)], drifts[min(power, KNOTS - 1)], share);
}
#endif

void main() {
    int k = int(gl_GlobalInvocationID.x), start = ends[run].w, count = clamp(available() - first, 0, most);
    if (k == 0) ends[run + 1] = ivec4((start + count + 255) / 256, 1, 1, start + count);
    if (k >= count) return;

    int i = index_of(first + k);
    Record record = record_of(i);
#ifdef FLIPBOOK
    float age = uintBitsToFloat(record.motion.w) + drift(motion_of(i).z);
    record.motion.w = floatBitsToUint(age);
    record.look.x = floatBitsToUint(age / motion_of(i).w);
#endif
#ifdef FOAM
    record.look.z -= uint(clamp(uintBitsToFloat(bits_in_row(foam_row, i)), 0.0, 1.0) * 255.0) << 24;
#endif
    ivec2 at = record_at(start + k, texels);
    imageStore(records, at, record.place);
    imageStore(records, at + ivec2(1, 0), record.motion);
    imageStore(records, at + ivec2(2, 0), record.look);
#if defined(TRAIL)
    for (int back = 0, points = texels - 3; back < points; back++) {
        int row = trail_row + 3 * ((latest + points - back) % points);
        uvec3 point = uvec3(bits_in_row(row, i), bits_in_row(row + 1, i), bits_in_row(row + 2, i));
        imageStore(records, at + ivec2(3 + back, 0), uvec4(point, 0u));
    }
#elif defined(POSE)
    store_pose(at, i, uintBitsToFloat(record.motion.w));
#elif defined(FIELD)
    imageStore(records, at + ivec2(3, 0), field[i]);
#else
    if (texels > 3) imageStore(records, at + ivec2(3, 0), uvec4(0u));
#endif
}
