uniform sampler2D source;
in vec2 uv;
in vec4 tint;
out vec4 color;

void main() {
    color = tint * texture(source, uv);
    color.rgb *= color.a;
}
