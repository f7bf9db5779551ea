// Finding the record of the particle that a vertex belongs to. An instance holds many particles.
// With INDIRECT, compute shaders made the records, and the base vertex says where a draw begins.
#include "particle.glsl"

uniform usampler2D records;

#ifdef BURN
const int BURN_TEXELS = 1;  // It ends a record.
#else
const int BURN_TEXELS = 0;
#endif

#ifdef INDIRECT
#include "record_layout.glsl"
uniform usampler2D order;
uniform bool is_sorted;

ivec2 find_record(int number, int texels) {
    int place = number + gl_InstanceID * (ROW_TEXELS / texels);
    return record_at(is_sorted ? int(texelFetch(order, record_at(place, 1), 0).r) : place, texels);
}
#else
uniform int first_row;

ivec2 find_record(int number, int texels) { return ivec2(number * texels, first_row + gl_InstanceID); }
#endif

uvec4 record_bits(ivec2 record, int texel) { return texelFetch(records, record + ivec2(texel, 0), 0); }
vec4 record_texel(ivec2 record, int texel) { return uintBitsToFloat(record_bits(record, texel)); }

Particle read_particle(ivec2 record) {
    return unpacked(Record(record_bits(record, 0), record_bits(record, 1), record_bits(record, 2)));
}

vec2 quad_corner() { return 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) - 1.0; }
