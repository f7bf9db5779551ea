// Copy a viewport of someone else's depth.
uniform sampler2D source;
uniform vec4 viewport;
in vec2 uv;
out vec4 color;

void main() {
    gl_FragDepth = texelFetch(source, ivec2(viewport.xy + uv * viewport.zw), 0).r;
    color = vec4(0.0);
}
