// A body's surface: two-sided, with a pattern that lets the eye follow its folds.
#include "frame.glsl"
#include "lighting.glsl"

const int IMAGE = -1, GINGHAM = 1, STRIPES = 2, CHECKS = 3, SEGMENTS = 4;  // As in bodies/drawing.py.
const int PAINTED = -2;  // As in render/networks.py.
uniform int design;
uniform vec3 albedo, second_albedo;
uniform float repeats, shine, translucency;
uniform sampler2D source;
in vec3 point, smooth_normal, material;
out vec4 color;

// A square wave from 0 to 1, with edges a pixel wide.
vec3 bands(vec3 turns, vec3 per_pixel) {
    return clamp((0.25 - abs(fract(turns) - 0.5)) / max(2.0 * per_pixel, 1e-6) * 2.0 + 0.5, 0.0, 1.0);
}

vec3 dye() {
    if (design == PAINTED) return material;
    if (design == IMAGE) {
        vec4 texel = texture(source, material.xy);
        return mix(albedo, to_linear(texel.rgb), texel.a);
    }
    vec3 band = bands(material, fwidth(material));
    float share = 0.0;
    if (design == GINGHAM) share = 0.2 * pow(min(band.x + band.y + band.z, 2.0), 2.0);
    if (design == STRIPES) share = band.x;
    if (design == CHECKS) share = abs(abs(band.x - band.y) - band.z);
    if (design == SEGMENTS) {
        float turns = round(repeats) / 6.2831853, blur = length(fwidth(material.xz)) / length(material.xz);
        share = bands(vec3(atan(material.z, material.x + 1e-9) * turns), vec3(blur * turns)).x;
    }
    return mix(albedo, second_albedo, share);
}

void main() {
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6) * (gl_FrontFacing ? 1.0 : -1.0);
    float through = translucency * max(-dot(normal, sun_direction), 0.0) * sunshine(point, -normal);
    vec3 light = light_on(point, normal, 0.15) + sun_light * through;
    light = max(light, 0.3 * headlight(point, normal));  // One dropped into the night must be seen.
    color = vec4(fogged(dye() * light + gloss(point, normal, shine), point), 1.0);
}
