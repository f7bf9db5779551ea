uniform vec3 albedo;
in float across;
out vec4 color;

void main() { color = vec4(albedo, 1.0) * 0.8 * (1.0 - smoothstep(0.0, 1.0, abs(across))); }
