// The rays through gas, each of which stands for a square of pixels. Needs frame.glsl.
uniform sampler2D solid_depth;

float solid_at(ivec2 pixel) { return texelFetch(solid_depth, clamp(pixel, ivec2(0), ivec2(viewport) - 1), 0).r; }

// In view depth. With nothing in the way it is far beyond the far plane, which does not cut gas.
float reach_of(float depth) { return depth < 1.0 ? linear_depth(depth) : 1e18; }
