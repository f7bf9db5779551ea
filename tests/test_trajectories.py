"""Every bundled scene moves as it did. This guards the code, and is no evidence of physics.

`python -m tests.test_trajectories [SCENE...]` records scenes that are meant to change.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import center_of_mass

import sandbox
from tests.worlds import thorough

RECORDED = Path(__file__).with_name("trajectories.json")
SECONDS = (0.25, 1.0, 2.5)  # Of play.
FOLLOWED = 3  # Particles or nodes of each thing.
TOLERANCE = 1e-3  # Of a thing's size, or of its greatest speed.
# Seconds after which rounding has grown so much that another processor matches only the bulk.
CHAOTIC_AFTER = dict.fromkeys(("dam-break", "smoke", "waterfall"), 0.0)
CHAOTIC_AFTER |= dict.fromkeys(("honey", "hourglass", "pool", "sand", "water-wheel"), 0.0)
CHAOTIC_AFTER |= dict.fromkeys(("balloon", "cloth", "curtain", "jelly"), 1.0)
CHAOTIC_AFTER |= dict.fromkeys(("dominoes", "tablecloth", "trampoline", "wrecking-ball"), 0.25)
CHAOTIC_AFTER["crowd"] = 0.0
CHAOTIC_AFTER["ideal-gas"] = 1.0
# One hit more or less changes which of the waterfall's later hits have children.
BULK_TOLERANCE = defaultdict(lambda: 0.06, waterfall=0.5)
# Splashes, and the few pieces that they throw about.
BULK_TOLERANCE |= {
    "dam-break": 0.1,
    "hourglass": 0.2,
    "pool": 0.3,
    "sand": 0.1,
    "water-wheel": 0.25,
}
ADRIFT = {"pool": {"ball"}}  # So light that single drops decide where it goes.
# Air is slow to step, and eddies soon make it chaotic: only its bulk is pinned, and only early.
GAS_SECONDS = (0.25, 0.5)
GAS_TOLERANCE = 0.05
FEW = 100  # Which parts catch fire in a step can turn on rounding, and so can so few embers.


def summary(thing):
    """Rows of position and velocity: the mean, the deviation, and then a few single ones."""
    state = np.hstack([thing.position, thing.velocity]).astype(float)
    if not len(state):
        return {"count": 0}
    order = np.argsort(thing.id) if hasattr(thing, "id") else np.arange(len(state))
    followed = order[np.linspace(0, len(order) - 1, FOLLOWED + 2).astype(int)[1:-1]]
    rows = np.vstack([state.mean(axis=0), state.std(axis=0), state[followed]])
    return {"count": len(state), "rows": [[float(f"{x:.6g}") for x in row] for row in rows]}


def gas_summary(air, wind):
    """For the stirring, the smoke and the heat: the mean, and its centre as shares of the box."""
    fields = {
        "stirring": np.linalg.norm(air.velocity - wind, axis=-1),
        "smoke": air.smoke,
        "heat": abs(air.temperature),
    }

    def bulk(field):
        centre = (np.array(center_of_mass(field)) + 0.5) / field.shape
        return [float(f"{x:.4g}") for x in (field.mean(), *centre)]

    return {key: bulk(field.astype(float)) for key, field in fields.items() if field.any()}


def times_of(scene):
    return GAS_SECONDS if scene.gases else SECONDS


def trajectory(name):
    world = sandbox.World(sandbox.load(name))
    simulation = world.scene.simulation
    for seconds in times_of(world.scene):
        world.step(round(seconds * simulation.speed * simulation.step_rate) - world.steps)
        things = {**world.emitters, **world.bodies}
        gases = {
            f"gases.{key}": gas_summary(air, world.scene.gases[key].wind)
            for key, air in world.gases.items()
        }
        yield {key: summary(thing) for key, thing in things.items()} | gases


def differences(found, expected):
    """The worst in the bulk and in a single one, as shares of the size and the speed."""
    if "rows" not in found or "rows" not in expected:
        return (float(found != expected),) * 2
    rows, count = np.array(expected["rows"]), abs(found["count"] / expected["count"] - 1)
    scale = abs(rows).reshape(-1, 2, 3).max(axis=(0, 2)).clip(0.1).repeat(3)
    errors = abs(found["rows"] - rows) / scale
    return max(errors[:2].max(), count), errors[2:].max()


WITH_GAS = [name for name in sandbox.bundled() if sandbox.load(name).gases]


@pytest.mark.parametrize("until", [0.25, thorough(0.5)])
@pytest.mark.parametrize("name", WITH_GAS)
def test_its_air_moves_as_recorded(name, until):
    recorded = json.loads(RECORDED.read_text(encoding="utf-8"))[name]
    times = [seconds for seconds in GAS_SECONDS if seconds <= until]
    for seconds, found, expected in zip(times, trajectory(name), recorded, strict=False):
        assert found.keys() == expected.keys()
        for key, pinned in expected.items():
            if key.startswith("gases."):
                assert found[key].keys() == pinned.keys()
                for field, bulk in pinned.items():
                    close = pytest.approx(bulk, rel=GAS_TOLERANCE)
                    assert found[key][field] == close, (key, field, seconds)
            elif pinned["count"] > FEW:
                assert differences(found[key], pinned)[0] < 2 * GAS_TOLERANCE, (key, seconds)


@pytest.mark.parametrize("until", [1.0, thorough(2.5)])
@pytest.mark.parametrize("name", [name for name in sandbox.bundled() if name not in WITH_GAS])
def test_it_moves_as_recorded(name, until):
    recorded = json.loads(RECORDED.read_text(encoding="utf-8"))[name]
    times = [seconds for seconds in SECONDS if seconds <= until]
    for seconds, found, expected in zip(times, trajectory(name), recorded, strict=False):
        assert found.keys() == expected.keys()
        for key in found.keys() - ADRIFT.get(name, ()):
            bulk, single = differences(found[key], expected[key])
            if seconds > CHAOTIC_AFTER.get(name, np.inf):
                assert bulk < BULK_TOLERANCE[name], (key, seconds)
            else:
                assert max(bulk, single) < TOLERANCE, (key, seconds)


def record(names):
    scenes = json.loads(RECORDED.read_text(encoding="utf-8")) if names else {}
    scenes |= {name: list(trajectory(name)) for name in names or sandbox.bundled()}
    lines = (f'"{name}": {json.dumps(scenes[name], separators=",:")}' for name in sorted(scenes))
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    record(sys.argv[1:])
