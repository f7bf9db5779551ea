"""The same step as others would write it: gravity, drag, ageing, and a reflection at the walls."""

import contextlib
import math
import os

import numpy as np

HALF, GRAVITY, DRAG, RESTITUTION, DT = 5.0, -9.81, 0.1, 0.8, 1 / 120
DECAY = math.exp(-DRAG * DT)


class NumpyStep:
    """Float32 columns, updated in place a row at a time, with no allocation but the few hits."""

    def __init__(self, particles):
        self.position = np.ascontiguousarray(particles.position.T)
        self.velocity = np.ascontiguousarray(particles.velocity.T)
        self.age, self.lifetime = particles.age, particles.lifetime
        self.work, self.mask = np.empty_like(self.age), np.empty(len(self.age), bool)

    def __call__(self):
        for axis, (x, v) in enumerate(zip(self.position, self.velocity, strict=True)):
            v *= DECAY
            if axis == 1:
                v += GRAVITY * DT
            x += np.multiply(v, DT, out=self.work)
            out = np.flatnonzero(np.greater(np.abs(x, out=self.work), HALF, out=self.mask))
            x[out] = np.copysign(2 * HALF, x[out]) - x[out]
            v[out] *= -RESTITUTION
        self.age += DT
        np.greater_equal(self.age, self.lifetime, out=self.mask)


def taichi_steps(particles):
    """One fused kernel on all cores. Returns a step for each layout, to race the faster."""
    os.environ["ENABLE_TAICHI_HEADER_PRINT"] = "0"
    import taichi as ti

    with contextlib.redirect_stdout(None):
        ti.init(arch=ti.cpu, offline_cache=False, log_level=ti.ERROR)

    def with_layout(layout):
        count = len(particles)
        position = ti.Vector.field(3, ti.f32, count, layout=layout)
        velocity = ti.Vector.field(3, ti.f32, count, layout=layout)
        age, lifetime = ti.field(ti.f32, count), ti.field(ti.f32, count)
        dead = ti.field(ti.u8, count)
        position.from_numpy(np.ascontiguousarray(particles.position))
        velocity.from_numpy(np.ascontiguousarray(particles.velocity))
        lifetime.from_numpy(particles.lifetime)

        @ti.kernel
        def step():
            for i in position:
                v = velocity[i] * DECAY + ti.Vector([0.0, GRAVITY * DT, 0.0])
                x = position[i] + v * DT
                for axis in ti.static(range(3)):
                    if ti.abs(x[axis]) > HALF:
                        x[axis] = ti.math.sign(x[axis]) * 2 * HALF - x[axis]
                        v[axis] *= -RESTITUTION
                position[i], velocity[i] = x, v
                age[i] += DT
                dead[i] = ti.cast(age[i] >= lifetime[i], ti.u8)

        return lambda: (step(), ti.sync())

    return [with_layout(ti.Layout.SOA), with_layout(ti.Layout.AOS)]
