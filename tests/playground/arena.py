"""The playground, cleared and with a small gas, and one material in the middle of it."""

from functools import cache

import numpy as np

from sandbox.maths.vec import Vec
from sandbox.playground.copies import Copy
from sandbox.playground.library import bundled_materials, material_of
from tests.playground.playing import apply, brush_of, build, playground, pour
from tests.worlds import run

ORIGIN, TANK = (0, 0, 0), (-2.3, 0, 0)


def is_poured(name):
    return material_of(bundled_materials()[name]).use == "pour"


def name_of(material):
    return Copy(material, 0 if is_poured(material) else 1).name_for(material)


def nozzle_height(material):
    emitters = bundled_materials()[material].emitters
    return emitters[material].position[1] if is_poured(material) else 0


def arena(has_tank=False):
    """Its gas keeps the size of its cells."""
    world = playground()
    scene, size = world.scene, np.array([3, 3.3, 4.5])
    for name in scene.bodies:
        world.remove(f"bodies.{name}")
    for name in () if has_tank else filter(lambda name: "tank" in name, scene.colliders):
        world.remove(f"colliders.{name}")
    air = scene.gases["air"]
    world.set("gases.air.resolution", (size / air.size * air.resolution).round().astype(int))
    world.set("gases.air.size", size)
    world.set("gases.air.position", [0, size[1] / 2, 0])
    return world


def put(world, material, point=ORIGIN, seconds=0.4):
    if is_poured(material):
        pour(world, material, point, seconds)
    else:
        build(world, material, point)


def supply(world, material):
    """Add what pouring would, so that it can be edited first."""
    apply(world, brush_of(world, material).begin_pouring(world, Vec(*ORIGIN)))


def rewound(make):
    """Each world is made once, and put back for every later use."""

    @cache
    def made(*arguments):
        world = make(*arguments)
        return world, world.snapshot()

    def get(*arguments):
        world, mark = made(*arguments)
        world.restore(mark)
        return world

    return get


@rewound
def holding(material):
    """It has come to rest, unless it would be gone by then."""
    world = arena()
    put(world, material)
    run(world, {"fire": 0, "sparks": 0, "smoke": 0.1, "bomb": 0.1, "birds": 2}.get(material, 0.9))
    return world


@rewound
def tank(is_full):
    world = arena(has_tank=True)
    world.remove("gases.air")
    if is_full:
        pour(world, "water", TANK, 1.3, size=1.5)
        run(world, 1.5)
    return world


def thing(world, material):
    return (world.emitters if is_poured(material) else world.bodies)[name_of(material)]


def cells_of(world):
    """(nx, ny, nz, 3): the centres."""
    air = world.scene.gases["air"]
    shares = (np.moveaxis(np.indices(air.resolution), 0, -1) + 0.5) / air.resolution - 0.5
    return shares * air.size + air.position


def centre_of(world, material):
    if material in ("smoke", "fire"):
        air = world.gases["air"]
        weights = air.smoke if material == "smoke" else air.temperature
        return np.average(cells_of(world).reshape(-1, 3), axis=0, weights=weights.ravel())
    return thing(world, material).position.mean(axis=0)
