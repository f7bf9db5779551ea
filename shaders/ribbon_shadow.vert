// A ribbon as the sun sees it.
#include "frame.glsl"
#include "instance.glsl"
#include "ribbon.glsl"

uniform float map_side;  // texels
out float across, opacity;
out vec2 slab;  // See shadow_sums.glsl.

void main() {
    RibbonPoint own = ribbon_point();
    vec3 clip = (smoke_projection * vec4(own.position, 1.0)).xyz;
    vec2 along = (smoke_projection * vec4(own.tangent, 0.0)).xy;
    along *= inversesqrt(dot(along, along) + 1e-30);
    float radius = own.radius * length(smoke_projection[0].xyz), drawn = max(radius, 2.0 * MIN_PIXELS / map_side);
    across = quad_corner().x;
    opacity = own.position.y + own.radius > ground_height ? own.color.a * own.left * own.left * radius / drawn : 0.0;
    slab = 0.5 * vec2(clip.z + 1.0, radius);
    gl_Position = vec4(clip.xy + vec2(-along.y, along.x) * across * drawn, 0.0, 1.0);
}
