// Microfacet reflection: the GGX distribution, Smith's masking and Schlick's Fresnel term.
// Needs frame.glsl and lighting.glsl. `base` is the share that is reflected head on.
#include "sky.glsl"

const float DIELECTRIC = 0.04;

vec3 schlick(vec3 base, vec3 grazing, float cosine) {
    float rest = 1.0 - clamp(cosine, 0.0, 1.0), square = rest * rest;
    return mix(base, grazing, square * square * rest);
}

// What is sent `back` of a light that would show a white matt surface as 1.
vec3 ggx(vec3 base, float roughness, vec3 normal, vec3 back, vec3 to_light) {
    // No light is a point, and a finer highlight would fall between pixels.
    float alpha = max(roughness * roughness, 0.02), square = alpha * alpha;
    vec3 halfway = normalize(back + to_light + 1e-9);
    float lit = max(dot(normal, to_light), 0.0), seen = max(dot(normal, back), 1e-3), facing = dot(normal, halfway);
    float spread = facing * facing * (square - 1.0) + 1.0;
    float masking = lit * sqrt(mix(seen * seen, 1.0, square)) + seen * sqrt(mix(lit * lit, 1.0, square));
    return min(schlick(base, vec3(1.0), dot(back, halfway)) * (0.5 * lit * square / (spread * spread * masking)), 100.0);
}

vec3 sun_highlight(vec3 base, float roughness, vec3 point, vec3 normal) {
    return sun_light * sun_visibility(point, normal) * ggx(base, roughness, normal, toward_eye(point), sun_direction);
}

vec3 lamp_highlight(vec4 lamp, vec3 base, float roughness, vec3 point, vec3 normal, vec3 back) {
    vec3 toward = lamp.xyz - point;
    float inverse_square = 1.0 / (dot(toward, toward) + lamp.w);
    // A large lamp's highlight is as wide as a small one's on a rougher surface.
    float widened = sqrt(min(roughness * roughness + 0.5 * sqrt(lamp.w * inverse_square), 1.0));
    return inverse_square * ggx(base, widened, normal, back, normalize(toward + 1e-9));
}

vec3 lamp_highlights(vec3 base, float roughness, vec3 point, vec3 normal) {
    vec3 total = vec3(0.0), back = toward_eye(point);
    for (int i = 0; i < light_count; i++) total += light_colors[i].rgb * lamp_highlight(light_positions[i], base, roughness, point, normal, back);
    for (int i = 0; i < flame_count; i++) total += flames[2 * i + 1].rgb * lamp_highlight(flames[2 * i], base, roughness, point, normal, back);
    return total;
}

// The sky and the ground along a mirrored ray. A rough surface sees their mean.
vec3 environment(vec3 point, vec3 ray, float roughness) {
    if (has_lighting == 0.0) return headlight(point, ray);
    float blur = 0.02 + 1.5 * roughness * roughness;
    vec3 ground = bounce_light * (1.0 + 0.5 * min(ray.y, 0.0));  // Darker in the solid's own shade.
    vec3 sharp = mix(ground, sky_color(max(ray.y, 0.3 * blur)), smoothstep(-blur, blur, ray.y));
    return mix(sharp, ambient(ray), roughness * roughness);
}

// The share of even light that is reflected, by Karis's fit (2014).
vec3 reflectance(vec3 base, float roughness, float cosine) {
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float grazing = min(fit.x * fit.x, exp2(-9.28 * max(cosine, 0.0))) * fit.x + fit.y;
    return clamp(base * (fit.z - 1.04 * grazing) + fit.w + 1.04 * grazing, 0.0, 1.0);
}
