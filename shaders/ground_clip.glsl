// Places a solid's vertex. What is under the ground is cut from its reflection. Needs frame.glsl.
// A shadow pass goes without, as some drivers clip by any distance that a shader mentions.
#ifndef SHADOW_PASS
void place_vertex(vec3 point) {
    gl_Position = project(point);
    gl_ClipDistance[0] = is_reflection > 0.0 ? point.y - ground_height : 1.0;
}
#endif
