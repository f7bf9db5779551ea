in float across;
in vec4 tint;
out vec4 color;

void main() {
    float core = max(1.0 - across * across, 0.0);
    color = tint * core * core;
}
