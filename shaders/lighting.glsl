uniform sampler2DShadow shadow_map;
uniform sampler2D liquid_shadow_map, smoke_shadow_map;

vec3 ambient(vec3 normal) { return mix(bounce_light, sky_light, 0.5 + 0.5 * normal.y); }

// Lambert's law, wrapped around the terminator as light is in cloth, leaves and smoke.
float wrapped_diffuse(vec3 normal, vec3 to_light, float wrap) {
    return max(dot(normal, to_light) + wrap, 0.0) / (1.0 + wrap);
}

float lamp_share(vec4 lamp, vec3 point, vec3 normal, float wrap) {
    vec3 toward = lamp.xyz - point;
    float inverse_distance = inversesqrt(dot(toward, toward) + lamp.w);
    return inverse_distance * inverse_distance * wrapped_diffuse(normal, toward * inverse_distance, wrap);
}

vec3 point_lighting(vec3 point, vec3 normal, float wrap) {
    vec3 total = vec3(0.0);
#ifdef MOST_LIGHTS
    for (int i = 0; i < MOST_LIGHTS; i++) total += i < light_count ? light_colors[i].rgb * lamp_share(light_positions[i], point, normal, wrap) : vec3(0.0);
#else
    for (int i = 0; i < light_count; i++) total += light_colors[i].rgb * lamp_share(light_positions[i], point, normal, wrap);
#endif
    for (int i = 0; i < flame_count; i++) total += flames[2 * i + 1].rgb * lamp_share(flames[2 * i], point, normal, wrap);
    return total;
}

// The share of the sun that gets past solids and sand.
float solid_shadow(vec3 point, vec3 normal) {
#ifdef SHADOWS
    vec3 at = (shadow_projection * vec4(point + normal * 3.0 * shadow_texel, 1.0)).xyz * 0.5 + 0.5;
    if (shadow_texel == 0.0 || max(abs(at.x - 0.5), abs(at.y - 0.5)) > 0.5) return 1.0;
    at.z = min(at.z, 0.9999) - 0.002;
    vec3 a = vec3(1.3, 0.45, 0.0) / float(textureSize(shadow_map, 0).x), b = vec3(-a.y, a.x, 0.0);
    return 0.25 * (textureLod(shadow_map, at + a, 0.0) + textureLod(shadow_map, at - a, 0.0)
                 + textureLod(shadow_map, at + b, 0.0) + textureLod(shadow_map, at - b, 0.0));
#else
    return 1.0;
#endif
}

// The share of each colour that gets through liquid. DRY promises that there is none, nor smoke.
vec3 liquid_shadow(vec3 point) {
#if defined(SHADOWS) && !defined(DRY)
    if (has_liquid == 0.0 || shadow_texel == 0.0) return vec3(1.0);
    vec3 at = (shadow_projection * vec4(point, 1.0)).xyz * 0.5 + 0.5;
    if (max(abs(at.x - 0.5), abs(at.y - 0.5)) > 0.5) return vec3(1.0);
    vec4 liquid = textureLod(liquid_shadow_map, at.xy, 0.0);
    return mix(vec3(1.0), liquid.rgb, smoothstep(0.0, 0.015, at.z + liquid.a - 1.0));
#else
    return vec3(1.0);
#endif
}

// The optical depth of the gas and the translucent particles toward the sun. The map has its total,
// that times the mean and the mean square of how deep in the map it lies, and how deep it ends.
float smoke_depth(vec3 point) {
#if defined(SHADOWS) && !defined(DRY)
    if (has_smoke_shadow == 0.0) return 0.0;
    vec3 at = (smoke_projection * vec4(point, 1.0)).xyz * 0.5 + 0.5;
    if (max(abs(at.x - 0.5), abs(at.y - 0.5)) > 0.5) return 0.0;
    vec4 smoke = textureLod(smoke_shadow_map, at.xy, 0.0);
    vec2 mean = smoke.yz / max(smoke.x, 1e-9);
    float reach = sqrt(3.0 * max(mean.y - mean.x * mean.x, 1e-8)), first = mean.x - reach;
    float last = clamp(smoke.w, mean.x, mean.x + reach);
    return smoke.x * clamp((at.z - first) / (last - first), 0.0, 1.0);
#else
    return 0.0;
#endif
}

vec3 sun_visibility(vec3 point, vec3 normal) {
    return solid_shadow(point, normal) * exp(-smoke_depth(point)) * liquid_shadow(point);
}

// A factor on a colour that is shown as it is written where all of the sun reaches it.
vec3 unlit_shade(vec3 sunlit) { return 1.0 - (1.0 - sunlit) * sun_light / (sky_light + sun_light + 1e-9); }

// A scene with no lights still shows the shape of a solid, as if lit from the eye.
vec3 headlight(vec3 point, vec3 normal) {
    return vec3(0.25 + 0.75 * abs(dot(normal, toward_eye(point))));
}

vec3 diffuse_lighting(vec3 point, vec3 normal, float wrap) {
    if (has_lighting == 0.0) return headlight(point, normal);
    vec3 sun = sun_light * wrapped_diffuse(normal, sun_direction, wrap) * sun_visibility(point, normal);
    return ambient(normal) + sun + point_lighting(point, normal, wrap);
}

// The sun's highlight, and the sky at a grazing angle.
vec3 specular(vec3 point, vec3 normal, float shine) {
    if (shine == 0.0) return vec3(0.0);
    vec3 back = toward_eye(point);
    float highlight = pow(max(dot(normal, normalize(sun_direction + back + 1e-9)), 0.0), 8.0 + 80.0 * shine);
    float rim = 1.0 - max(dot(normal, back), 0.0);
    return (sun_light * highlight * sun_visibility(point, normal) + sky_light * rim * rim * rim) * shine;
}

vec3 apply_fog(vec3 color, vec3 point) { return mix(fog_color, color, fog_transmittance(point)); }
