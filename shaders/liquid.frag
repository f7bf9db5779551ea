// Light a liquid's smoothed surface: the sky and the sun off it, and its own colour from within.
#include "frame.glsl"
#include "lighting.glsl"
uniform sampler2D source, coverage_map;
out vec4 color;

vec4 surface_at(vec2 pixel) { return texelFetch(source, ivec2(clamp(pixel, vec2(0.0), viewport - 1.0)), 0); }

vec3 point_at(vec2 pixel, float past_near) {
    float view_depth = past_near + near_plane;
    vec2 aside = (pixel - 0.5 * viewport * (1.0 + lens_shift)) * w_at(view_depth) / focal;
    return eye + forward * view_depth + right * aside.x + up * aside.y;
}

// Toward whichever neighbour is on the same surface.
vec3 tangent(vec2 pixel, vec2 step, float here) {
    float after = surface_at(pixel + step).a, before = surface_at(pixel - step).a;
    float rise = abs(after - here) < abs(here - before) ? after - here : here - before;
    return point_at(pixel + step, here + rise) - point_at(pixel, here);
}

void main() {
    vec2 pixel = gl_FragCoord.xy, inside = texelFetch(coverage_map, ivec2(pixel), 0).rg;
    vec4 surface = surface_at(pixel);
    if (surface.a == 0.0) discard;
    vec3 point = point_at(pixel, surface.a), to_eye = toward_eye(point);
    float step = ceil(viewport.y / 500.0);
    vec3 normal = cross(normalize(tangent(pixel, vec2(step, 0.0), surface.a)),
                        normalize(tangent(pixel, vec2(0.0, step), surface.a)));
    normal = normalize(normal * sign(dot(normal, to_eye)) + 1e-4 * to_eye);

    float fresnel = 0.03 + 0.7 * pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 3.0);
    float highlight = pow(max(dot(normal, normalize(sun_direction + to_eye)), 0.0), 300.0);
    vec3 reflected = 1.8 * ambient(reflect(-to_eye, normal)) * fresnel
                   + 2.0 * sun_light * highlight * sun_visibility(point, normal);
    float absorbed = 1.0 - 0.6 * exp(-inside.x), alpha = mix(absorbed, 1.0, fresnel);
    // Deeper in, light has been tinted more times.
    vec3 hue = surface.rgb / (max(surface.r, max(surface.g, surface.b)) + 1e-6);
    vec3 tint = surface.rgb * mix(vec3(1.0), hue, 0.7 * absorbed);
    vec3 light = tint * diffuse_lighting(point, normal, 0.4) * absorbed * (1.0 - fresnel) + reflected;
    color = vec4(mix(fog_color * alpha, light, fog_transmittance(point)), alpha) * smoothstep(0.0, 0.2, inside.y);
    gl_FragDepth = window_depth(surface.a + near_plane);
}
