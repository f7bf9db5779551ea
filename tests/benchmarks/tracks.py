"""What 100 tracks add to a step, when every one of them changes its value in every step."""

import sandbox
from tests.benchmarks.timing import Result, race
from tests.worlds import GRAVITY, scene_of

EMITTER = {"rate": 100, "lifetime": 1, "spread": 20}
VALUES = {
    "rate": (50, 150),
    "speed": (1, 5),
    "size": (0.05, 0.2),
    "spread": (10, 40),
    "intensity": (1, 3),
    "strength": (1, 2),
    "friction": (0, 1),
    "position": ([0, 0, 0], [1, 2, 3]),
}
# What each scene is called, how many objects of which section it has, and their keys.
CASES = (
    ("five values of 20 emitters", "emitters", 20, "rate speed size spread intensity"),
    ("the rates of 100 emitters", "emitters", 100, "rate"),
    ("the places of 100 labels", "marks", 100, "position"),
    ("the strengths of 100 forces", "forces", 100, "strength"),
    ("the places of 100 emitters", "emitters", 100, "position"),
    ("the places of 100 colliders", "colliders", 100, "position"),
)
OBJECTS = {"emitters": EMITTER, "marks": "label", "forces": "attractor", "colliders": "sphere"}


def worlds_of(section, count, keys):
    """With the tracks, and without."""
    names = [f"n{number}" for number in range(count)]
    tables = {"emitters": {"spray": EMITTER}, "forces": GRAVITY}
    tables[section] = dict.fromkeys(names, OBJECTS[section])
    tracked = {
        f"{name}-{key}": {
            "path": f"{section}.{name}.{key}",
            "keys": [[0, VALUES[key][0]], [1, VALUES[key][1]], [2, VALUES[key][0]]],
            "easing": "smooth",
            "repeat": True,
        }
        for name in names
        for key in keys.split()
    }
    worlds = [sandbox.World(scene_of(**tables, tracks=each)) for each in (tracked, {})]
    for world in worlds:
        world.step(130)
    return worlds


def tracks():
    for work, *objects in CASES:
        tracked, plain = race([world.step for world in worlds_of(*objects)], calls=20)
        measured = f"{tracked:.2f} ms a step, against {plain:.2f}"
        yield Result(f"100 tracks on {work}", measured, tracked - plain, " ms", at_most=0.5)
