// The liquid and the gas in front of something translucent, which is drawn after them.
// VEILED says that there is either, WET that there is liquid, and SMOKY gas. Needs frame.glsl.
#ifdef WET
uniform sampler2D veil_light_map;  // The light that the liquid added to a pixel, and its thickness.
uniform sampler2D veil_depth_map;  // Its optical depth, and its surface's depth past the near plane.

// A premultiplied colour, dimmed by the liquid in front of it. It hides the light of the liquid
// behind it, but not of that in front, so that much is given back.
vec4 behind_liquid(vec4 color, ivec2 pixel, float view_depth) {
    vec4 light = texelFetch(veil_light_map, pixel, 0), depth = texelFetch(veil_depth_map, pixel, 0);
    float share = clamp((view_depth - near_plane - depth.a) / max(light.a, 1e-6), 0.0, 1.0);
    vec3 through = exp(-depth.rgb * share);
    vec3 in_front = light.rgb * (1.0 - through) / max(1.0 - exp(-depth.rgb), 1e-4);
    return vec4(color.rgb * through + in_front * color.a, color.a);
}
#else
vec4 behind_liquid(vec4 color, ivec2 pixel, float view_depth) { return color; }
#endif

#ifdef SMOKY
uniform sampler2D gas_light_map;  // The gas along a ray, premultiplied.
// The mean depth of what is seen of it, past the near plane, and the mean square, each times its
// alpha; the view depth at which the ray ended; and its alpha.
uniform sampler2D gas_depth_map;

// As if what is seen were spread evenly, with that mean and variance.
float share_in_front(vec4 depths, float view_depth) {
    vec2 mean = depths.xy / max(depths.w, 1e-12);
    float thickness = sqrt(12.0 * max(mean.y - mean.x * mean.x, 1e-12));
    return clamp((view_depth - near_plane - mean.x) / thickness + 0.5, 0.0, 1.0);
}

vec4 behind_gas(vec4 color, ivec2 pixel, float view_depth) {
    vec2 at = (vec2(pixel) + 0.5) / viewport;
    vec4 in_front = textureLod(gas_light_map, at, 0.0) * share_in_front(textureLod(gas_depth_map, at, 0.0), view_depth);
    return vec4(color.rgb * (1.0 - in_front.a) + in_front.rgb * color.a, color.a);
}
#else
vec4 behind_gas(vec4 color, ivec2 pixel, float view_depth) { return color; }
#endif

vec4 veiled(vec4 color, ivec2 pixel, float view_depth) {
    return behind_gas(behind_liquid(color, pixel, view_depth), pixel, view_depth);
}
