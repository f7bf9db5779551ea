// Blur a level, to be added to the next larger one.
uniform sampler2D source;
in vec2 uv;
out vec4 color;

void main() {
    vec2 texel = 0.75 / vec2(textureSize(source, 0)), other = vec2(texel.x, -texel.y);
    color = 0.25 * (texture(source, uv + texel) + texture(source, uv - texel)
                  + texture(source, uv + other) + texture(source, uv - other));
}
