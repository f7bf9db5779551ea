// Smooth a liquid's surface along one axis: the narrow-range filter of Truong and Yuksel (2018).
#include "frame.glsl"
uniform sampler2D source;
uniform vec2 along;    // How far it reaches, in radii.
uniform float radius;  // m, of a drop
out vec4 color;

const int TAPS = 6;

void main() {
    color = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    if (color.a == 0.0) return;
    float view_depth = color.a + near_plane, range = 2.5 * radius;
    vec2 stride = along * radius * focal / w_at(view_depth) / float(TAPS);
    vec4 sum = color;
    float total = 1.0;
    for (int k = 1; k <= TAPS; k++) {
        // Taps count in pairs, or the surface would lean toward its edges.
        vec4 a = texelFetch(source, ivec2(clamp(gl_FragCoord.xy + stride * float(k), vec2(0.0), viewport - 1.0)), 0);
        vec4 b = texelFetch(source, ivec2(clamp(gl_FragCoord.xy - stride * float(k), vec2(0.0), viewport - 1.0)), 0);
        a = a.a == 0.0 || a.a > color.a + range ? vec4(color.rgb, color.a + radius) : a;
        b = b.a == 0.0 || b.a > color.a + range ? vec4(color.rgb, color.a + radius) : b;
        float weight = min(a.a, b.a) < color.a - range ? 0.0 : exp(-2.0 * float(k * k) / float(TAPS * TAPS));
        sum += (a + b) * weight;
        total += 2.0 * weight;
    }
    color = sum / total;
}
