// What every pass knows about the frame. Mirrors FRAME in render/frame.py.
const int MOST_LIGHTS = 8;

layout(std140) uniform Frame {
    mat4 view_projection;
    mat4 shadow_projection;
    vec3 eye;            float near_plane;
    vec3 right;          float focal;          // pixels for one metre, one metre away
    vec3 up;             float lens_shift;     // of the picture's centre, in half widths
    vec3 forward;        float ground_height;
    vec3 sun_direction;  float shadow_texel;   // m; 0 when nothing casts a shadow
    vec3 sun_light;      float has_lighting;
    vec3 sky_light;      float fog_density;
    vec3 bounce_light;   int light_count;
    vec3 fog_color;
    vec2 viewport;
    vec4 light_places[MOST_LIGHTS];            // position, radius squared
    vec4 light_colors[MOST_LIGHTS];
};

vec4 project(vec3 point) { return view_projection * vec4(point, 1.0); }

// The projection has no far plane, so these two are each other's inverse.
float depth_of(float ahead) { return 1.0 - near_plane / ahead; }
float ahead_of(float depth) { return near_plane / max(1.0 - depth, 1e-9); }

vec2 pixel_of(vec4 clip) { return clip.xy / clip.w * 0.5 * viewport; }

vec4 moved_by_pixels(vec4 clip, vec2 pixels) {
    return vec4(clip.xy + pixels * 2.0 / viewport * clip.w, clip.zw);
}

// The share of a point's own light that gets through the fog.
float clarity(vec3 point) { return exp(-fog_density * distance(point, eye)); }

vec3 to_linear(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

const vec4 HIDDEN = vec4(2.0, 2.0, 2.0, 1.0);
