// The solids that the depth buffer holds, as points. Needs frame.glsl.
uniform sampler2D solid_depth;

float solid_at(ivec2 pixel) { return texelFetch(solid_depth, clamp(pixel, ivec2(0), ivec2(viewport) - 1), 0).r; }
bool is_solid(ivec2 pixel) { return solid_at(pixel) < 1.0; }

// Along right, up and forward, which is as precise far from the origin.
vec3 solid_in_view(ivec2 pixel) {
    float view_depth = min(linear_depth(solid_at(pixel)), 1e12);
    return vec3((vec2(pixel) + 0.5 - 0.5 * viewport * (1.0 + lens_shift)) * w_at(view_depth) / focal, view_depth);
}

vec3 solid_from_eye(ivec2 pixel) { return mat3(right, up, forward) * solid_in_view(pixel); }
