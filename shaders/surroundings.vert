// Hills or buildings, as render/surrounding_meshes.py makes them. They are far off, so light is
// found at their vertices.
#include "frame.glsl"
#include "lighting.glsl"

uniform vec3 albedo;
in vec3 position, normal;
in vec3 look;  // Factors on its colour, on how close its windows are, and on their light.
out vec3 point;
centroid out vec3 light;

#ifdef WINDOWS
uniform float lamps;
in vec3 glow;
flat out vec3 facing;
flat out vec2 window_factors;
#endif

void main() {
    point = position + vec3(0.0, ground_height, 0.0);
    light = albedo * look.x * diffuse_lighting(point, normal, 0.1);
#ifdef WINDOWS
    light += glow * lamps;
    facing = normal;
    window_factors = look.yz;
#endif
    gl_Position = project(point);
    // An orthographic view reaches behind its eye, where the ring would hide the scene.
    gl_ClipDistance[0] = is_orthographic > 0.0 ? view_depth_of(point) : 1.0;
}
