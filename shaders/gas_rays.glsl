// The rays through gas, each of which stands for a square of pixels. Needs frame.glsl.
uniform sampler2D solid_depth;
uniform int coarseness;  // The side of that square.
uniform float furthest;  // The view depth of the back of all the boxes.

float solid_at(ivec2 pixel) { return texelFetch(solid_depth, clamp(pixel, ivec2(0), ivec2(viewport) - 1), 0).r; }

// In view depth. All that is behind the gas is alike, and the far plane does not cut it.
float reach_of(float depth) { return depth < 1.0 ? min(linear_depth(depth), furthest) : furthest; }

// To the furthest solid in its square, so that gas shows between blades of grass.
float ray_reach() {
    ivec2 low = ivec2(gl_FragCoord.xy) * coarseness, high = low + coarseness - 1;
    return reach_of(max(max(solid_at(low), solid_at(high)), max(solid_at(ivec2(low.x, high.y)), solid_at(ivec2(high.x, low.y)))));
}
