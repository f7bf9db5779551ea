// A particle and its style. Mirrors render/records.py and render/styles.py.
uniform sampler2D styles;

struct Record { uvec4 place, motion, look; };

struct Particle {
    vec3 position, velocity, color;
    float size, age, life, opacity;  // `life` is the share of it that has passed
    float sunlight, seed;
    int style;
};

Particle unpacked(Record record) {
    vec4 a = uintBitsToFloat(record.place), b = uintBitsToFloat(record.motion);
    uvec4 c = record.look;
    vec4 bytes = vec4(ivec4(c.zzzz >> uvec4(16, 8, 0, 24) & 255u)) / 255.0;
    return Particle(
        a.xyz, b.xyz, to_linear(bytes.rgb), a.w, b.w, uintBitsToFloat(c.x), uintBitsToFloat(c.y),
        bytes.a, float(int(c.w & 65535u)) / 65536.0, int(c.w >> 16));
}

// Another random number in [0, 1) from a particle's seed.
float particle_random(Particle p, float salt) { return fract(p.seed * salt); }

const int ROTATION = 0, TWINKLE = 1, DRAWING = 2, FRAMES = 3, MATERIAL = 4, ALIGNMENT = 5;
vec4 setting(Particle p, int which) { return texelFetch(styles, ivec2(which, 3 * p.style + 2), 0); }

bool takes_shadows(Particle p) { return setting(p, MATERIAL).z > 0.0; }

vec4 curve(Particle p, int row, float share) {
    vec2 size = vec2(textureSize(styles, 0));
    vec2 texel = vec2(clamp(share, 0.0, 1.0) * (size.x - 1.0), 3 * p.style + row);
    return textureLod(styles, (texel + 0.5) / size, 0.0);
}

// Its linear colour and opacity, and its radius in metres, at a share of its life.
vec4 particle_color(Particle p, float life, out float radius) {
    vec4 twinkle = setting(p, TWINKLE);  // depth, rate, start, 1 / the top speed of the gradient
    radius = p.age < 0.0 ? 0.0 : 0.5 * p.size * curve(p, 1, life).a;
    vec4 tint = curve(p, 0, life) * vec4(p.color, p.opacity);
    tint.rgb *= curve(p, 1, length(p.velocity) * twinkle.w).rgb;
    float turns = p.age * twinkle.y * (0.6 + 0.8 * particle_random(p, 1021.0)) + p.seed;
    float dark = smoothstep(0.15, 0.6, abs(2.0 * fract(turns) - 1.0));
    tint.a *= 1.0 - twinkle.x * dark * clamp((p.life - twinkle.z) * 8.0 + float(twinkle.z == 0.0), 0.0, 1.0);
    if (is_reflection > 0.0 && p.position.y + radius < ground_height) radius = tint.a = 0.0;
    return vec4(tint.rgb, min(tint.a, 1.0));
}

// Anything drawn finer than this would shimmer. Smaller things are drawn this large, and fainter.
const float MIN_PIXELS = 1.5;

// Premultiplied and fogged. Additive light has no alpha, so both kinds share one blend function.
vec4 premultiplied(vec4 tint, vec3 point, bool is_additive) {
    float transmittance = fog_transmittance(point);
    return is_additive ? vec4(tint.rgb * transmittance * tint.a, 0.0)
                : vec4(mix(fog_color, tint.rgb, transmittance), 1.0) * tint.a;
}

// Sprites fade out as they come to the eye.
float near_fade(float view_depth, float radius) {
    return is_orthographic > 0.0 ? 1.0 : smoothstep(near_plane, 2.0 * near_plane + radius, view_depth);
}

// From 0 to 1 over the heights at which a sprite fades into the ground.
float ground_fade(float height, float radius, float pixels) {
    // Only a sprite that is large on screen would show a hard line, and a small one must not vanish.
    float fade = 2.0 * height / max(radius, 1e-6) + 2.0 * (1.0 - smoothstep(0.005, 0.02, pixels / viewport.y));
    return eye.y > ground_height || is_reflection > 0.0 ? min(fade, 1e4) : 1.0;
}
