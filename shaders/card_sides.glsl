// How a quad in space is turned. Needs pose.glsl.

// Its image's right and top.
mat2x3 sides_of(Particle p, Pose pose, vec4 alignment) {
    if (alignment.w == TUMBLE) {
        mat3 turn = tumbled(p, pose, vec3(0.0, 0.0, 1.0));
        return mat2x3(turn[0], turn[1]);
    }
    vec3 across, top;
    if (alignment.w == UPRIGHT || alignment.w == VELOCITY) {
        top = alignment.w == UPRIGHT ? alignment.xyz : pose.heading;
        across = unit_or(cross(top, toward_eye(p.position)), right);
    } else {
        // Upright on a wall, and with its top toward -Z on a floor.
        vec3 normal = alignment.w == FLAT ? alignment.xyz : pose.normal;
        across = abs(normal.y) > 0.9999 ? vec3(1.0, 0.0, 0.0) : normalize(cross(vec3(0.0, 1.0, 0.0), normal));
        top = normalize(cross(normal, across));
    }
    float c = cos(pose.angle), s = sin(pose.angle);
    return mat2x3(across, top) * mat2(c, s, -s, c);
}
