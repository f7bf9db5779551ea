#include "frame.glsl"
#include "lighting.glsl"
#include "instance.glsl"
#include "ribbon.glsl"

out float across;
out vec4 tint;
#ifdef IMAGE
out vec2 place;  // The share of its length that is behind, and its image's layer.
#endif

void main() {
    RibbonPoint own = ribbon_point();
    vec4 drawing = setting(own.particle, DRAWING), color = own.color, clip = project(own.position);
    float pixels = own.radius * focal / max(clip.w, near_plane), drawn_pixels = max(pixels, MIN_PIXELS);
    vec4 change = view_projection * vec4(own.tangent, 0.0);
    vec2 along = (change.xy * clip.w - clip.xy * change.w) * viewport;
    along *= inversesqrt(dot(along, along) + 1e-20);

    across = quad_corner().x;
#ifdef IMAGE
    place = vec2(1.0 - own.back / drawing.z, drawing.y);
    color.a *= pixels / drawn_pixels;
#else
    color.a *= own.left * own.left * pixels / drawn_pixels;
#endif
    vec3 sunlit = sun_visibility(own.position + sun_direction * own.radius, sun_direction);
    if (drawing.w >= 2.0 && has_lighting > 0.0) {
        color.rgb *= sky_light + 0.6 * sun_light * sunlit + point_lighting(own.position, -forward, 3.0);
    } else {
        color.rgb *= unlit_shade(sunlit);
    }
    tint = premultiplied(color, own.position, mod(drawing.w, 2.0) == 1.0);
    gl_Position = moved_by_pixels(clip, vec2(-along.y, along.x) * across * drawn_pixels);
}
