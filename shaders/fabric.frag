// Fabric and vertex colours: two-sided, with a pattern that lets the eye follow its folds.
#include "frame.glsl"
#include "lighting.glsl"
#include "material.glsl"
#include "holes.glsl"
#ifdef BURN
#include "burning_sheet.glsl"
#endif

const int IMAGE = -1, GINGHAM = 1, STRIPES = 2, CHECKS = 3, SEGMENTS = 4;  // As in appearance/materials.py.
const int VERTEX_COLORS = -2;  // As in render/surfaces.py.
uniform int pattern;
uniform vec3 albedo, second_albedo, tint;
uniform float repeats, shine, translucency;
uniform sampler2D source;
in vec3 point, smooth_normal, uvw;
out vec4 color;

// A square wave from 0 to 1, with edges a pixel wide.
vec3 bands(vec3 turns, vec3 per_pixel) {
    return clamp((0.25 - abs(fract(turns) - 0.5)) / max(2.0 * per_pixel, 1e-6) * 2.0 + 0.5, 0.0, 1.0);
}

vec3 base_color() {
    if (pattern == VERTEX_COLORS) return uvw;
    if (pattern == IMAGE) {
        vec4 texel = texture(source, uvw.xy);
#ifdef HOLES
        if (is_hole(source, uvw.xy, texel.a)) discard;
        texel = vec4(min(texel.rgb / max(texel.a, 1e-3), 1.0), 1.0);  // It was premultiplied.
#endif
        return mix(albedo, to_linear(texel.rgb) * tint, texel.a);
    }
    vec3 band = bands(uvw, fwidth(uvw));
    float share = 0.0;
    if (pattern == GINGHAM) share = 0.2 * pow(min(band.x + band.y + band.z, 2.0), 2.0);
    if (pattern == STRIPES) share = band.x;
    if (pattern == CHECKS) share = abs(abs(band.x - band.y) - band.z);
    if (pattern == SEGMENTS) {
        float turns = round(repeats) / 6.2831853, blur = length(fwidth(uvw.xz)) / length(uvw.xz);
        share = bands(vec3(atan(uvw.z, uvw.x + 1e-9) * turns), vec3(blur * turns)).x;
    }
    return mix(albedo, second_albedo, share);
}

void main() {
    vec3 normal = smooth_normal / max(length(smooth_normal), 1e-6) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 transmitted = translucency * max(-dot(normal, sun_direction), 0.0) * sun_visibility(point, -normal);
    vec3 light = diffuse_lighting(point, normal, 0.15) + sun_light * transmitted;
    light = max(light, 0.3 * headlight(point, normal));  // So that it shows in a dark scene.
#ifdef BURN
    Char here = char_here();
    vec3 glow = embers(here);  // Derivatives are undefined after a discard.
    vec3 gloss = specular(point, normal, shine) * (1.0 - blackened(burning, here.grain));
    color = vec4(apply_fog(shaded(charred_sheet(base_color(), here), light, gloss, point, normal) + glow, point), 1.0);
    if (here.left <= 0.0) discard;
#else
    color = vec4(apply_fog(shaded(base_color(), light, specular(point, normal, shine), point, normal), point), 1.0);
#endif
}
