uniform vec3 zenith, horizon;

vec3 ray_through(vec2 uv) {
    vec2 slope = (uv - 0.5) * viewport / focal;
    return normalize(forward + right * slope.x + up * slope.y);
}

vec3 sky_color(float height) {
    float low = 1.0 - max(height, 0.0);
    low *= low;
    return mix(zenith, horizon, low * low * low);
}
