"""The closest points of a point and a triangle, and of two segments. For float64."""

from sandbox.compute.jit import inline
from sandbox.maths.vec import Vec, cross, dot


@inline
def on_segment(point: Vec, a: Vec, b: Vec) -> float:
    """The fraction of the way from `a` to `b` that is closest to the point."""
    along = b - a
    return min(max(dot(point - a, along) / (dot(along, along) + 1e-300), 0.0), 1.0)


@inline
def on_triangle(point: Vec, a: Vec, b: Vec, c: Vec) -> Vec:
    """The barycentric weights of the closest point. The triangle may have no area."""
    normal, offset = cross(b - a, c - a), point - a
    scale = 1.0 / (dot(normal, normal) + 1e-300)
    v, w = dot(cross(offset, c - a), normal) * scale, dot(cross(b - a, offset), normal) * scale
    if min(v, w, 1.0 - v - w) > 0.0:
        return Vec(1.0 - v - w, v, w)
    ab, bc, ca = on_segment(point, a, b), on_segment(point, b, c), on_segment(point, c, a)
    best, least = Vec(1.0, 0.0, 0.0), dot(offset, offset)
    for weights in (Vec(1.0 - ab, ab, 0.0), Vec(0.0, 1.0 - bc, bc), Vec(ca, 0.0, 1.0 - ca)):
        apart = offset - (b - a) * weights.y - (c - a) * weights.z
        if dot(apart, apart) < least:
            best, least = weights, dot(apart, apart)
    return best


@inline
def between_segments(a: Vec, b: Vec, c: Vec, d: Vec) -> tuple[float, float]:
    """The closest points, as fractions along `ab` and `cd`. Either may have zero length."""
    first, second = b - a, d - c
    normal = cross(first, second)
    square, fraction = dot(normal, normal), 0.5  # Any point will do if they are parallel.
    if square > 1e-12 * dot(first, first) * dot(second, second):
        fraction = min(max(dot(cross(c - a, second), normal) / square, 0.0), 1.0)
    other = on_segment(a + first * fraction, c, d)
    return on_segment(c + second * other, a, b), other
