// How a particle is turned. Needs instance.glsl. Mirrors render/records.py and render/styles.py.
const int POSE_TEXELS = 2;
const float FLAT = 1.0, UPRIGHT = 2.0, NORMAL = 3.0, VELOCITY = 4.0, TUMBLE = 5.0;
const float TAU = 6.2831853;

struct Pose {
    vec3 normal, heading;
    float settled;  // From 0 in the air to 1 when it lies on the surface.
    float angle;    // rad
};

// Four random numbers in [0, 1) that, unlike those of `particle_random`, are unrelated.
vec4 particle_randoms(Particle p, uint salt) {
    uvec4 bits = (uvec4(0, 1, 2, 3) + 4u * salt + 16u * uint(int(p.seed * 65536.0))) * 0x9E3779B1u;
    bits = (bits ^ bits >> 15) * 0x85EBCA6Bu;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
    return vec4(ivec4(bits >> 16)) / 65536.0;
}

vec3 unit_or(vec3 vector, vec3 otherwise) {
    float square = dot(vector, vector);
    return square > 1e-24 ? vector * inversesqrt(square) : otherwise;
}

Pose read_pose(ivec2 record, Particle p) {
    vec4 lying = record_texel(record, 3), flying = record_texel(record, 4), rotation = setting(p, ROTATION);
    vec3 normal = unit_or(lying.xyz, vec3(0.0, 1.0, 0.0));
    float angle = mix(rotation.x, rotation.y, p.seed) + mix(rotation.z, rotation.w, particle_random(p, 61.0)) * flying.w;
    return Pose(normal, unit_or(flying.xyz, unit_or(p.velocity, normal)), smoothstep(0.0, 1.0, lying.w), angle);
}

mat3 turn_about(vec3 axis, float angle) {
    vec3 s = axis * sin(angle);
    float c = cos(angle);
    return outerProduct(axis, axis) * (1.0 - c) + mat3(c, s.z, -s.y, -s.z, c, s.x, s.y, -s.x, c);
}

// The shortest turn that takes +Y to a direction.
mat3 turn_up_to(vec3 to) {
    if (to.y < -0.999999) return mat3(1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, -1.0);
    vec2 k = to.xz / (1.0 + to.y);
    return mat3(1.0 - to.x * k.x, -to.x, -to.x * k.y, to, -to.z * k.x, -to.z, 1.0 - to.z * k.y);
}

vec3 on_sphere(vec2 random) {
    float y = 2.0 * random.x - 1.0, across = sqrt(1.0 - y * y);
    return vec3(across * cos(TAU * random.y), y, across * sin(TAU * random.y));
}

// From a random start, about a random axis. As it settles, the nearer end of `thin_axis` comes up.
mat3 tumbled(Particle p, Pose pose, vec3 thin_axis) {
    vec4 random = particle_randoms(p, 0u);
    mat3 start = turn_up_to(on_sphere(random.xy)) * turn_about(vec3(0.0, 1.0, 0.0), TAU * p.seed);
    mat3 turn = turn_about(on_sphere(random.zw), pose.angle) * start;
    vec3 face = turn * thin_axis;
    if (dot(face, pose.normal) < 0.0) face = -face;
    vec3 hinge = cross(face, pose.normal);
    float tilt = atan(length(hinge), dot(face, pose.normal));
    return turn_about(unit_or(hinge, pose.normal), tilt * pose.settled) * turn;
}
