uniform vec2 display_size;
in vec2 position, texture_position;
in vec4 color;
out vec2 uv;
out vec4 tint;

void main() {
    uv = texture_position;
    tint = color;
    gl_Position = vec4((position / display_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
