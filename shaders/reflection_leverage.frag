// For the mirrored camera's picture: the share of each ray that is above the ground. Waves and
// roughness move an image by that much, so a post's reflection is sharp at its foot. It is weighted
// so that, once blurred, solids count for more than the sky beside them.
#include "frame.glsl"
#include "solid_points.glsl"

in vec2 uv;
out vec2 sums;

void main() {
    ivec2 pixel = ivec2(uv * viewport);
    float height = max(eye.y + solid_from_eye(pixel).y - ground_height, 0.0);
    sums = is_solid(pixel) ? vec2(height / (height + abs(ground_height - eye.y) + 1e-9), 1.0) : vec2(0.2);
}
