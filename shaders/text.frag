uniform sampler2D source;
uniform vec3 albedo;
in vec2 uv;
out vec4 color;

void main() { color = vec4(albedo, 1.0) * texture(source, uv, -0.6).r; }
