// Fit the shadow map to some bounds and a layer's records, as render/shadow_frustum.py does.
#define THREADS 64
layout(local_size_x = THREADS) in;
#include "records.glsl"

layout(std430, binding = 1) buffer Fit {
    mat4 projection;
    vec3 low;  float texel;
    vec3 high;
};
uniform mat3 sun_axes;  // From the world to the sun's view.
uniform int samples, rounds;
uniform float stray, margin, growth, side;
uniform vec2 reach;  // Of a particle: a factor on its size, and one on its speed.

shared vec4 parts[THREADS];

// Each thread gives a value, and gets the sum or the least of them all.
vec4 gathered(vec4 value, bool is_sum) {
    parts[gl_LocalInvocationID.x] = value;
    barrier();
    vec4 result = parts[0];
    for (int k = 1; k < THREADS; k++) result = is_sum ? result + parts[k] : min(result, parts[k]);
    barrier();
    return result;
}

vec4 ball_of(int i) { return uintBitsToFloat(load_texel(i, 0)); }  // position, size

void main() {
    int count = record_count(), stride = max((count + samples - 1) / samples, 1);
    int first = int(gl_LocalInvocationID.x) * stride, leap = THREADS * stride;
    vec3 centre = vec3(0.0);
    float limit = 1e30;
    for (int pass = 0; pass < rounds; pass++) {
        vec4 sum = vec4(0.0), spread = vec4(0.0);
        for (int i = first; i < count; i += leap) {
            if (distance(ball_of(i).xyz, centre) <= limit) sum += vec4(ball_of(i).xyz, 1.0);
        }
        sum = gathered(sum, true);
        vec3 mean = sum.xyz / max(sum.w, 1.0);
        for (int i = first; i < count; i += leap) {
            if (distance(ball_of(i).xyz, centre) <= limit) spread.x += distance(ball_of(i).xyz, mean);
        }
        limit = stray * gathered(spread, true).x / max(sum.w, 1.0);
        centre = mean;
    }
    vec3 least = low, most = high;
    for (int i = first; i < count; i += leap) {
        vec4 ball = ball_of(i);
        if (distance(ball.xyz, centre) > limit) continue;
        ball.w = dot(reach, vec2(ball.w, length(uintBitsToFloat(load_texel(i, 1)).xyz)));
        least = min(least, ball.xyz - ball.w);
        most = max(most, ball.xyz + ball.w);
    }
    least = gathered(least.xyzz, false).xyz;
    most = -gathered(-most.xyzz, false).xyz;
    if (gl_LocalInvocationID.x != 0u || least.x > most.x) return;

    low = least;
    high = most;
    float radius = pow(growth, ceil(log(max(distance(least, most) * margin, 1e-6)) / log(growth)));
    texel = 2.0 * radius / side;
    vec3 middle = round(sun_axes * (0.5 * (least + most)) / texel) * texel, scale = vec3(1.0, 1.0, -1.0) / radius;
    projection = mat4(
        vec4(sun_axes[0] * scale, 0.0), vec4(sun_axes[1] * scale, 0.0), vec4(sun_axes[2] * scale, 0.0),
        vec4(-middle * scale, 1.0));
}
