// What a mirror sees: the sky, which is palest at the horizon, the ground, and the sun.
vec3 surroundings(vec3 point, vec3 normal, float shine) {
    vec3 ray = reflect(-toward_eye(point), normal);
    if (has_lighting == 0.0) return headlight(point, ray);
    float blur = mix(0.7, 0.03, shine), up = max(ray.y, 0.0);
    vec3 sky = mix(sky_light + fog_color, 1.2 * sky_light, sqrt(up));
    vec3 ground = bounce_light * (1.0 + 0.8 * min(ray.y, 0.0));
    float glint = pow(max(dot(ray, sun_direction), 0.0), 2.0 / blur);
    vec3 sun = sun_light * glint * (1.0 + 2.0 * shine) * sun_visibility(point, normal);
    return mix(ground, sky, smoothstep(-blur, blur, ray.y)) + sun;
}
