// A strip from a particle back through its trail: two vertices for each point. Needs instance.glsl.
uniform int points;
uniform float newest, interval;  // Seconds back to the first point, and between points.

struct RibbonPoint {
    Particle particle;
    vec3 position, tangent;
    vec4 color;
    float radius;
    float back, left;  // Seconds behind the head, and the share of its length that is further back.
};

RibbonPoint ribbon_point() {
    int number = gl_VertexID / (2 * points + 2), at = gl_VertexID / 2 - number * (points + 1);
    ivec2 record = find_record(number, 3 + points);
    Particle p = read_particle(record);
    vec3 point = at == 0 ? p.position : record_texel(record, 2 + at).xyz;
    vec3 before = at <= 1 ? p.position : record_texel(record, 1 + at).xyz;
    vec3 after = record_texel(record, 2 + min(at + 1, points)).xyz;
    float back = at == 0 ? 0.0 : newest + interval * float(at - 1), left = max(1.0 - back / setting(p, DRAWING).z, 0.0);
    vec4 material = setting(p, MATERIAL);  // its width at the end, 1 if it lingers
    float life = material.y > 0.0 ? p.life * max(1.0 - back / max(p.age, 1e-9), 0.0) : p.life;
    p.position = point;
    float radius;
    vec4 color = particle_color(p, life, radius);
    return RibbonPoint(p, point, before - after, color, radius * mix(material.x, 1.0, left), back, left);
}
