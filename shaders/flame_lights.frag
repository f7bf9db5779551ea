// A point light for the flames in each quarter of a box: two texels, as in the frame's block.
#include "gas.glsl"
#include "flame.glsl"

uniform sampler2D source, coverage_map;  // The two sums of flame_columns.frag.
uniform float light;
out vec4 texel;

// Flames are drawn far dimmer than they are, beside what they light.
const float GAIN = 0.6;

void main() {
    int number = int(gl_FragCoord.x), side = textureSize(source, 0).x / 2;
    ivec2 corner = side * ivec2(number >> 1 & 1, number >> 2);
    vec4 first = vec4(0.0), second = vec4(0.0);
    for (int k = 0; k < side * side; k++) {
        first += texelFetch(source, corner + ivec2(k % side, k / side), 0);
        second += texelFetch(coverage_map, corner + ivec2(k % side, k / side), 0);
    }
    vec4 mean = vec4(first.xyz, second.w) / max(first.w, 1e-20);
    vec3 variance = max(second.xyz / max(first.w, 1e-20) - mean.xyz * mean.xyz, 0.0) * box_size * box_size;
    float radius_squared = variance.x + variance.y + variance.z + 4.0 * cell * cell;
    vec3 hue = vec3(1.0, mean.w, pow(max(mean.w, 1e-6), BLUE_FALL / GREEN_FALL));
    // An eye that is used to firelight sees it as less red.
    vec3 color = sqrt(hue) * GAIN * light * first.w * box_size.x * box_size.y * box_size.z / cell;
    texel = (number & 1) == 0 ? vec4(box_low + mean.xyz * box_size, radius_squared) : vec4(color, 0.0);
}
