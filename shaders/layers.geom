layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

uniform float layers;
flat in int instance[];
out vec3 place;  // In the target, from 0 to 1.

void main() {
    for (int corner = 0; corner < 3; corner++) {
        gl_Layer = instance[0];
        gl_Position = gl_in[corner].gl_Position;
        place = vec3(0.5 * gl_in[corner].gl_Position.xy + 0.5, (float(instance[0]) + 0.5) / layers);
        EmitVertex();
    }
}
