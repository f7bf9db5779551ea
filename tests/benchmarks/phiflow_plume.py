"""The plume in PhiFlow, as its own examples write one: compiled by JAX, from the last pressure."""

import sys
from time import perf_counter

from phi.jax import flow

# The indices of its sparse matrix overflow at this size, so it solves without building one.
flow.fluid.masked_laplace = flow.fluid.masked_laplace.f

nx, ny, nz, rate, steps = map(int, sys.argv[1:])
grid = {"x": nx, "y": ny, "z": nz, "bounds": flow.Box(x=(-2, 2), y=(0, 6), z=(-2, 2))}
open_side, step = flow.ZERO_GRADIENT, 1 / rate
velocity = flow.StaggeredGrid(0, {"x": open_side, "y": (0, open_side), "z": open_side}, **grid)
smoke = flow.CenteredGrid(0, 0, **grid)
source = flow.resample(flow.Sphere(x=0, y=0.5, z=0, radius=0.35), to=smoke, soft=True)
ball = flow.Obstacle(flow.Sphere(x=0, y=2.2, z=0, radius=0.6))


@flow.jit_compile
def advance(velocity, smoke, pressure):
    """One field stands for both smoke and heat, and there is no confinement."""
    smoke = flow.advect.mac_cormack(smoke, velocity, step) + source * (3 * step)
    lift = flow.resample(smoke * (0, 0.033 * 200, 0), to=velocity)
    velocity = flow.advect.semi_lagrangian(velocity, velocity, step) + lift * step
    solve = flow.Solve("CG", 1e-3, x0=pressure, suppress=[flow.NotConverged])
    velocity, pressure = flow.fluid.make_incompressible(velocity, [ball], solve)
    return velocity, smoke, pressure


state = advance(*advance(velocity, smoke, None))  # Each of these two compiles.
state[1].values.numpy("x,y,z")
start = perf_counter()
for _ in range(steps):
    state = advance(*state)
found = state[1].values.numpy("x,y,z")
print("COST", (perf_counter() - start) / steps)
assert found[:, ny // 3 :].max() > 0.01, "the plume has not risen"
