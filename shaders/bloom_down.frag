// Shrink the picture to a half or a quarter through a 4 by 4 box. The first time keeps only what is bright.
uniform sampler2D source;
uniform float threshold;
in vec2 uv;
out vec4 color;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(source, 0)), other = vec2(texel.x, -texel.y);
    vec3 light = texture(source, uv + texel).rgb + texture(source, uv - texel).rgb
               + texture(source, uv + other).rgb + texture(source, uv - other).rgb;
    light = min(0.25 * light, 2000.0);
    float peak = max(light.r, max(light.g, light.b));
    color = vec4(light * peak * peak / (peak * peak + threshold + 1e-12), 0.0);
}
