// Needs frame.glsl. `height` is the Y of a unit direction.
vec3 sky_color(float height) {
    float low = 1.0 - max(height, 0.0);
    low *= low;
    return mix(zenith, horizon, low * low * low);
}

// The direction of a place in the picture. The sky has perspective even in an orthographic view.
vec3 ray_through(vec2 uv) {
    vec2 slope = (uv - 0.5 - 0.5 * lens_shift) * viewport / focal;
    return normalize(forward + right * slope.x + up * slope.y);
}
