// Splits a sprite's fading between its opacity and holes. Returns the share of it that is left, and
// where it lies in the noise.
vec3 erosion_of(Particle p, inout float opacity) {
    vec4 material = setting(p, MATERIAL);  // how much it erodes, ..., 1 / its greatest opacity
    float left = pow(clamp(curve(p, 0, p.life).a * material.w, 1e-6, 1.0), material.x);
    opacity = min(opacity / left, 1.0);
    return vec3(left, particle_random(p, 37.0), particle_random(p, 509.0));
}
