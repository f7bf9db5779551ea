// From a gas's voxels to the half floats that rays read, faded toward the box's faces.
uniform sampler3D smoke_grid, flow_grid, detail_grid;
uniform vec3 resolution;
uniform float cell, density;
uniform vec3 low_fade, high_fade;  // Shares of each side.
in vec3 place;
layout(location = 0) out vec4 gas;
layout(location = 1) out vec4 flow;

const float FULL_SWIRL = 7.0;  // 1/s: the vorticity at which detail is strongest.

ivec3 within(ivec3 index) { return clamp(index, ivec3(0), ivec3(resolution) - 1); }
vec4 flow_at(ivec3 index) { return texelFetch(flow_grid, within(index), 0); }

void main() {
    ivec3 index = ivec3(place * resolution);
    // The fade's width varies, and it rounds the corners, so that a full box does not look like one.
    float width = exp(clamp(3.0 * textureLod(detail_grid, 0.22 * place, 0.0).x - 1.2, -0.4, 0.7));
    vec3 low = clamp(low_fade * width, 1e-9, 0.5), high = clamp(high_fade * width, 1e-9, 0.5);
    vec3 into = max(1.0 - min(place / low, (1.0 - place) / high), 0.0);
    float fade = 1.0 - smoothstep(0.0, 1.0, length(into));

    vec4 own = flow_at(index);
    float smoke = texelFetch(smoke_grid, index, 0).a, thickest = smoke;
    for (int k = 0; k < 4; k++) {  // The corners of a tetrahedron.
        ivec3 corner = 2 * ivec3(k & 1, k >> 1, (k ^ k >> 1) & 1) - 1;
        thickest = max(thickest, texelFetch(smoke_grid, within(index + corner), 0).a);
    }
    float scale = density * cell * fade * fade;
    gas = clamp(vec4(smoke * scale, own.a * sqrt(fade), thickest * scale, 0.0), 0.0, 2e4);

    vec4 x = flow_at(index + ivec3(1, 0, 0)) - own, y = flow_at(index + ivec3(0, 1, 0)) - own, z = flow_at(index + ivec3(0, 0, 1)) - own;
    float vorticity = length(vec3(y.z - z.y, z.x - x.z, x.y - y.x)) / cell;
    flow = vec4(clamp(own.xyz / cell, -6e4, 6e4), 1.0 - exp(-2.0 * vorticity / FULL_SWIRL));
}
