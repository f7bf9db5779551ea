import numpy as np
import pytest
from numba.core.event import install_recorder

import sandbox
from sandbox.app.required_kernels import kernels_for
from sandbox.compute.jit import Kernel
from tests.worlds import run, thorough


@pytest.fixture
def used_kernels(monkeypatch):
    used, compiled = set(), Kernel._compiled

    def spy(kernel):
        used.add(kernel)
        return compiled.__get__(kernel)

    monkeypatch.setattr(Kernel, "_compiled", property(spy))
    return used


SLOW = (
    "crowd",
    "dam-break",
    "fabrics",
    "flock",
    "honey",
    "hourglass",
    "pool",
    "sand",
    "water-wheel",
    "waterfall",
)
# Seconds by which each has something to show. They run on coarser grids, as air is slow to step.
WITH_GAS = {
    "bonfire": 0.5,
    "burning-curtain": 1.0,
    "fireball": 0.5,
    "grass-fire": 0.3,
    "incense": 3.0,
    "smoke-ring": 0.4,
    "vortex-street": 0.5,
    "wind-tunnel": 0.4,
}
LONGEST = dict.fromkeys(SLOW, 0.7) | WITH_GAS


@pytest.mark.parametrize(
    ("name", "longest"),
    [
        *((name, LONGEST.get(name, np.inf)) for name in sandbox.bundled()),
        *(thorough(name, np.inf) for name in LONGEST),
    ],
)
def test_it_runs_and_shows_something_that_moves(name, longest, picture_of, used_kernels):
    world = sandbox.World(sandbox.load(name))
    if np.isfinite(longest):
        for key, gas in world.scene.gases.items():
            world.set(f"gases.{key}.resolution", [-(-cells // 2) for cells in gas.resolution])
    run(world, min(world.scene.render.poster, longest))
    first = picture_of(world)
    run(world, 0.3)
    assert (abs(picture_of(world) - first).max(axis=2) > 8).mean() > 0.003
    assert first[..., :3].std() > 8
    assert all(
        np.isfinite(each.position).all()
        for each in (*world.emitters.values(), *world.bodies.values())
    )
    assert not any(particles.dropped for particles in world.emitters.values())
    assert world.scene.title
    assert world.scene.description
    # Or the window would freeze to compile what it did not know to wait for.
    assert {kernel.name for kernel in used_kernels} <= {
        kernel.name for kernel in kernels_for(world.scene)
    }


def test_genesis_is_as_large_as_in_the_film():
    world = sandbox.World(sandbox.load("genesis"))
    run(world, world.scene.render.poster)
    assert world.emitters["system"].born == pytest.approx(400, rel=0.1)
    assert len(world.emitters["fire"]) > 750_000


def test_the_meadow_has_its_blades():
    assert len(sandbox.World(sandbox.load("grass")).emitters["blade"]) == 100_000


def test_no_value_compiles_anything(used_kernels):
    """It watches calls, as earlier tests in this process may have loaded every kernel."""
    world = sandbox.World(sandbox.load("fountain"))
    required = set(kernels_for(world.scene))
    for kernel in required:
        kernel.load()
    with install_recorder("numba:compile") as compilations:
        for path, value in (
            ("emitters.spray.speed", 3),
            ("emitters.spray.radius", 1),
            ("colliders.room.rotation", [1, 2, 3]),
            ("colliders.room.restitution", 0),
            ("forces.air.rate", 0),
        ):
            used_kernels.clear()
            world.set(path, value)
            world.step(3)
            assert used_kernels
            assert {kernel.name for kernel in used_kernels - required} == set(), path
    assert compilations.buffer == []
