// Needs frame.glsl. `height` is the Y of a unit direction.
vec3 sky_color(float height) {
    float low = 1.0 - max(height, 0.0);
    low *= low;
    return mix(zenith, horizon, low * low * low);
}
