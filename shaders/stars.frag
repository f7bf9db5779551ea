in vec2 corner;
in vec3 light;
out vec4 color;

void main() {
    float core = max(1.0 - dot(corner, corner), 0.0);
    color = vec4(light * core * core, 0.0);
}
