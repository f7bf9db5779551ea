// Sprites, images and streaks. RICH adds shapes, textures, lighting and soft edges against solids.
// STREAKS and GROUND are left out where there are none, as each costs every pixel something.
#include "frame.glsl"
#include "instance.glsl"
#ifdef BURN
#include "burn.glsl"
#endif

noperspective out vec2 quad_position;  // In radii, from the centre.
out float above_ground;  // From 0 to 1, where it fades into the ground.
flat out float half_length;
flat out vec4 tint;

#ifdef VEILED
noperspective out float own_depth;
#endif

#ifdef RICH
#include "lighting.glsl"
flat out vec4 form;      // shape, layer, radius in pixels, 1 / radius in metres
flat out vec4 cell;      // The frame's centre and half size in its layer.
flat out vec4 sun;       // Toward the sun in the sprite's own frame; its view depth.
flat out vec3 sunlit;

#include "flipbook.glsl"

// The share of the sun that gets past solids and liquid, as a mean over its width.
vec3 sun_across(vec3 centre, float radius) {
    vec3 upward = abs(sun_direction.y) > 0.99 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0);
    vec3 side = 0.5 * radius * normalize(cross(sun_direction, upward)), over = cross(sun_direction, side);
    float open = 0.0;
    for (int k = 0; k < 4; k++) open += solid_shadow(centre + (k < 2 ? side : over) * float(2 * (k & 1) - 1), sun_direction);
    return 0.25 * open * liquid_shadow(centre);
}
#endif

#ifdef ERODE
#include "erosion.glsl"
flat out vec3 erosion;
#endif

void main() {
    ivec2 record = find_record(gl_VertexID >> 2, 3 + BURN_TEXELS);
    Particle p = read_particle(record);
    vec4 drawing = setting(p, DRAWING);  // shape, layer, exposure, 1 if it adds + 2 if it is lit
    float radius;
    vec4 color = particle_color(p, p.life, radius);
#ifdef ERODE
    erosion = erosion_of(p, color.a);
#endif
#ifdef BURN
    vec2 burn = record_texel(record, 3).xy;
    color.rgb = charred(color.rgb, burn, 0.0);
#endif
    vec4 head = project(p.position);
    vec3 behind = p.position;
#ifdef STREAKS
    behind -= p.velocity * min(drawing.z, p.age);
    if (view_depth_of(behind) < near_plane) behind = p.position;
#endif
    vec4 tail = project(behind);

    float pixels = radius * focal / head.w, drawn_pixels = max(pixels, MIN_PIXELS);
    vec2 streak = pixel_of(head) - pixel_of(tail), along = vec2(1.0, 0.0), stretch = vec2(1.0);
    half_length = 0.5 * length(streak) / drawn_pixels;
    // The light of a streak is spread along it. In full that is too dim to please, hence the root.
    color.a *= pixels * pixels / (drawn_pixels * drawn_pixels) * inversesqrt(1.0 + half_length);
    float view_depth = view_depth_of(p.position);
    color.a *= near_fade(view_depth, radius);
    bool is_additive = mod(drawing.w, 2.0) == 1.0;

#ifdef RICH
    vec4 rotation = setting(p, ROTATION), frames = setting(p, FRAMES);
    float angle = mix(rotation.x, rotation.y, p.seed) + mix(rotation.z, rotation.w, particle_random(p, 61.0)) * p.age;
    along = vec2(cos(angle), sin(angle));
    stretch = min(vec2(frames.w, 1.0 / frames.w), 1.0);
    form = vec4(drawing.xy, drawn_pixels, 1.0 / max(radius, 1e-6));
    cell = frame_cell(p, frames);
    vec2 toward = vec2(dot(sun_direction, right), dot(sun_direction, up));
    sun = vec4(dot(toward, along), dot(toward, vec2(-along.y, along.x)), -dot(sun_direction, forward), view_depth);
    sunlit = vec3(0.0);
    vec4 shadow = vec4(1.0, 1.0, 1.0, 0.0);  // What gets past solids, and the optical depth of the rest.
#ifdef SHADOWS
    if (takes_shadows(p)) shadow = vec4(sun_across(p.position, radius), smoke_depth(p.position + sun_direction * radius));
#endif
    if (drawing.w >= 2.0 && has_lighting > 0.0) {
        // As in render/self_shadow.py, which has counted many of the same particles.
        vec3 share = shadow.rgb * min(p.sunlight, 1.0 / (1.0 + shadow.a));
        sunlit = color.rgb * color.a * fog_transmittance(p.position) * sun_light * share;
        color.rgb *= ambient(vec3(0.0, 0.6, 0.0)) * mix(0.55, 1.0, p.sunlight) + point_lighting(p.position, -forward, 3.0);
    } else {
        color.rgb *= unlit_shade(shadow.rgb * exp(-shadow.a));
    }
#endif

#ifdef STREAKS
    if (half_length > 1e-3) along = normalize(streak);
#endif
    vec2 corner = quad_corner();
#ifdef RICH
    corner *= 1.0 + 0.5 / drawn_pixels;  // Room for an antialiased edge.
#endif
    vec2 pixel = mat2(along.x, along.y, -along.y, along.x) * (corner * stretch) * drawn_pixels;
    quad_position = corner + vec2(sign(corner.x) * half_length, 0.0);
    float height = p.position.y - ground_height + (right.y * pixel.x + up.y * pixel.y) * head.w / focal;
    above_ground = ground_fade(height, radius, pixels);
#ifdef BURN
    color.rgb += ember(alight(burn) * blackened(burn, 1.0) * (0.3 + 0.25 * flicker(burn, p.seed)));
#endif
    tint = premultiplied(color, p.position, is_additive);

    vec4 end = corner.x > 0.0 ? head : tail;
    float end_depth = corner.x > 0.0 ? view_depth : view_depth_of(behind);
#ifdef VEILED
    own_depth = end_depth;
#endif
    float depth = window_depth(max(end_depth - radius, near_plane));
    vec4 clip = vec4(end.xy / end.w, 2.0 * max(depth, 1e-6) - 1.0, 1.0);
    gl_Position = view_depth > near_plane && color.a > 0.0 ? moved_by_pixels(clip, pixel) : CULLED;
}
