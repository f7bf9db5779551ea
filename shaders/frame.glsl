// What every pass knows about the frame. Mirrors FRAME in render/frame.py.
#include "srgb.glsl"

const int MAX_LIGHTS = 8, MAX_FLAMES = 16;

layout(std140) uniform Frame {
    mat4 view_projection;
    mat4 shadow_projection;
    vec3 eye;            float near_plane;
    vec3 right;          float focal;          // pixels for one metre, where w is 1
    vec3 up;             float has_liquid;
    vec3 forward;        float ground_height;
    vec3 sun_direction;  float shadow_texel;   // m; 0 when nothing casts a shadow
    vec3 sun_light;      float has_lighting;
    vec3 sky_light;      float fog_density;
    vec3 bounce_light;   int light_count;
    vec3 fog_color;      float is_orthographic;    // 1 in an orthographic view
    vec2 viewport;       vec2 lens_shift;      // of the picture's centre, in half sides
    vec4 depth_terms;                          // window depth = (x d + y) / (z d + w), at view depth d
    vec4 light_positions[MAX_LIGHTS];            // position, radius squared
    vec4 light_colors[MAX_LIGHTS];
    mat4 smoke_projection;
    vec4 flames[2 * MAX_FLAMES];               // More lights: a position and a colour in turn.
    vec3 zenith;         int flame_count;
    vec3 horizon;        float has_smoke_shadow;
    float is_reflection;                       // 1 while the camera is mirrored in the ground
};

vec4 project(vec3 point) { return view_projection * vec4(point, 1.0); }

// View depth is metres along `forward`. Window depth is the depth buffer's, from 0 to 1.
float view_depth_of(vec3 point) { return dot(point - eye, forward); }
vec3 toward_eye(vec3 point) { return is_orthographic > 0.0 ? -forward : normalize(eye - point); }

float w_at(float view_depth) { return depth_terms.z * view_depth + depth_terms.w; }
float window_depth(float view_depth) { return (depth_terms.x * view_depth + depth_terms.y) / w_at(view_depth); }

float linear_depth(float depth) {
    return (depth_terms.w * depth - depth_terms.y) / max(depth_terms.x - depth_terms.z * depth, 1e-20);
}

// What to add to a clip-space z to move a point away by a thousandth of its w.
float depth_bias() { return 0.002 * (is_orthographic > 0.0 ? depth_terms.x * depth_terms.w : -depth_terms.y); }

vec2 pixel_of(vec4 clip) { return clip.xy / clip.w * 0.5 * viewport; }

vec4 moved_by_pixels(vec4 clip, vec2 pixels) {
    return vec4(clip.xy + pixels * 2.0 / viewport * clip.w, clip.zw);
}

// The share of a point's own light that gets through the fog.
float fog_transmittance(vec3 point) { return exp(-fog_density * distance(point, eye)); }

const vec4 CULLED = vec4(2.0, 2.0, 2.0, 1.0);
