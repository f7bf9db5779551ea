// A triangle for each layer of a 3D target. layers.geom sends it there.
flat out int instance;

void main() {
    instance = gl_InstanceID;
    gl_Position = vec4(4.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0, 0.0, 1.0);
}
