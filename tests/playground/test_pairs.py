"""Every word in the manual's table of pairs. Each trial is run with its cause, and without."""

import re
from pathlib import Path

import numpy as np
import pytest

from sandbox.maths import quaternions
from sandbox.playground.library import bundled_materials
from sandbox.world import runtime_of
from tests.playground.arena import (
    ORIGIN,
    TANK,
    arena,
    cells_of,
    centre_of,
    holding,
    is_poured,
    name_of,
    nozzle_height,
    put,
    supply,
    tank,
    thing,
)
from tests.playground.playing import build, pour
from tests.worlds import run, steps

MANUAL = Path(__file__).parents[2] / "docs" / "playground.md"
QUICK = {
    *(("fire", each) for each in ("oil", "grass", "rope", "fireworks", "balloon")),
    *(("fan", each) for each in ("smoke", "cloth", "snow")),
    *(("bomb", each) for each in ("crate", "sand", "cloth")),
    *(("water", "crate"), ("magnet", "ball"), ("black-hole", "snow"), ("sparks", "bomb")),
}


def table_of_pairs():
    section = MANUAL.read_text(encoding="utf-8").partition("\n## Pairs\n")[2].partition("\n## ")[0]
    lines = re.findall(r"^\|(.*)\|$", section, re.MULTILINE)
    (_, *causes), _, *rows = ([cell.strip(" *") for cell in line.split("|")] for line in lines)
    for material, *cells in rows:
        for cause, cell in zip(causes, cells, strict=True):
            for word in filter(None, cell.split(", ")):
                yield cause.lower().replace(" ", "-"), material.lower(), word


def with_and_without(trial):
    return trial(True), trial(False)


def foot_of(world, material):
    """Where a player would point, to pour on it."""
    return (0, max(centre_of(world, material)[1] - 0.5, 0), 0.1)


def heated(cause, material, is_caused, seconds=0.8):
    world = holding(material)
    if is_caused:
        pour(world, cause, foot_of(world, material), 0.4)
    run(world, seconds - 0.4 * is_caused)
    return world


def burns(cause, material):
    """It also feeds flames of its own, once the match has gone out."""

    def trial(is_caused):
        world = heated(cause, material, is_caused, 1.5)
        return thing(world, material).burnt.max(), world.gases["air"].temperature.max()

    (burnt, heat), control = with_and_without(trial)
    assert burnt > 0.1
    assert heat > 100
    assert control == (0, 0)


def melts(cause, material):
    left, control = with_and_without(lambda c: len(thing(heated(cause, material, c), material)))
    assert left < 0.8 * control


def pops(cause, material):
    def springs(is_caused):
        return len(thing(heated(cause, material, is_caused, 0.5), material).springs)

    whole = len(thing(holding(material), material).springs)
    left, control = with_and_without(springs)
    assert left < 0.9 * whole
    assert control == whole


def launched(cause, material):
    def rockets(is_caused):
        return heated(cause, material, is_caused, 1.2).emitters["fireworks#0-rocket"].born

    fired, control = with_and_without(rockets)
    assert fired > control == 0


def goes_off(cause, material):
    left, control = with_and_without(lambda c: len(thing(heated(cause, material, c), material)))
    assert (left, control) == (0, 1)


def goes_out(cause, material):
    def trial(is_caused):
        world = heated("fire", material, True, 0.5)
        height = centre_of(world, material)[1]
        if is_caused:
            pour(world, cause, (-0.5, height, 0), 0.7, size=2.2, to=(0.5, height, 0))
        run(world, 1 - 0.7 * is_caused)
        before = thing(world, material).burnt.sum()
        run(world, 0.2)
        return abs(thing(world, material).burnt.sum() - before)

    burning, control = with_and_without(trial)
    assert burning < 0.05 * control


def quenched(cause, material):
    def heat(is_caused):
        world = arena()
        if is_caused:
            pour(world, cause, ORIGIN, 0.6, size=2)
        pour(world, material, ORIGIN, 0.3)
        return len(thing(world, material))

    left, control = with_and_without(heat)
    assert left < 0.5 * control


def depth_in_tank(material, is_full, factor=1):
    """The height of its centre, and of the water. Its weight is multiplied by the factor."""
    world, above = tank(is_full), np.add(TANK, (0, 0 if is_poured(material) else 0.5, 0))
    put(world, material, above, 0.2)
    if factor != 1:
        key = "emitters.{}.mass" if is_poured(material) else "bodies.{}.density"
        scene = world.scene.emitters if is_poured(material) else world.scene.bodies
        was = getattr(scene[name_of(material)], key.rpartition(".")[2])
        world.set(key.format(f'"{name_of(material)}"'), was * factor)
    run(world, 3)
    level = 2 * np.median(thing(world, "water").position[:, 1]) if is_full else 0
    return centre_of(world, material)[1], level


def floats(_, material):
    (height, level), (dry, _) = with_and_without(lambda c: depth_in_tank(material, c))
    assert height > 0.75 * level
    assert height > dry + 0.2


def sinks(_, material):
    (height, level), (lighter, _) = (depth_in_tank(material, True, each) for each in (1, 0.15))
    assert height < 0.5 * level < 0.75 * level < lighter


def beside(cause, material, is_caused):
    """The cause is behind it if it pushes, and in front if it pulls, so both move it along +Z."""
    world = holding(material)
    x, y, z = centre_of(world, material)
    if is_caused and cause == "fan":
        foot = max(y - 0.75, 0)
        build(world, "fan", (x, foot, z - 1.2), (x, foot, z))
    elif is_caused and cause == "bomb":
        supply(world, "bomb")
        if material == "smoke":  # It would be mistaken for that of the fireball.
            world.set('emitters."bomb#0".children', [])
        world.set('emitters."bomb#0".lifetime', 0.01)
        world.burst("bomb#0", 1, position=(x, y + 0.2, z - 1))
    elif is_caused:
        build(world, cause, (x, max(y - 1.4, 0), z + 1.2))
    return world


def shift_of(cause, material):
    """The most by which the cause has it further along +Z, in metres."""

    def way(is_caused):
        world = beside(cause, material, is_caused)
        return np.array([centre_of(world, material)[2] for _ in steps(world, 0.6)])

    return np.subtract(*with_and_without(way))


def moves(cause, material):
    assert shift_of(cause, material).max() > 0.15


def stays(cause, material):
    assert abs(shift_of(cause, material)).max() < 0.03


def bent(cause, material):
    """A blade is the path of a particle under the forces at its root."""

    def pull(is_caused):
        run(world := beside(cause, material, is_caused), 0.5)
        return runtime_of(world).emitter(name_of(material)).field(world.time, 0)[2].mean()

    sideways, control = with_and_without(pull)
    assert sideways > 5
    assert control == 0


def swallowed(cause, material):
    def left(is_caused):
        run(world := beside(cause, material, is_caused), 0.65 if material == "sparks" else 2.5)
        return len(thing(world, material))

    fewer, control = with_and_without(left)
    assert fewer < 0.8 * control


def kept_out(cause, material):
    """Of a wall that stands across its way, or would if it were turned on."""
    side, top = (1.64, 3.2) if material == "birds" else (0.41, 0.8)
    start = {"smoke": (0, 0, 0.3), "birds": (0, 1, 1)}.get(material, (0, 0.9, 0))

    def inside(is_caused):
        world, count, is_smoke = arena(), 0, material == "smoke"
        build(world, cause, (-side, 0, 0), (side, top, 0))
        world.set(f'bodies."{name_of(cause)}".enabled', is_caused)
        put(world, material, start)
        crates = thing(world, cause)
        for _ in steps(world, 3 if material == "birds" else 1.6):
            places = cells_of(world) if is_smoke else thing(world, material).position
            offsets = places[..., None, :] - crates.position
            own = quaternions.rotated(quaternions.inverse(crates.orientation), offsets)
            is_in = (abs(own) < 0.17).all(axis=-1).any(axis=-1)
            count += (is_in * (world.gases["air"].smoke if is_smoke else 1)).sum()
        return count

    count, control = with_and_without(inside)
    assert count < 0.01 * control


def caught(cause, material):
    """The cloth is held level by its corners."""

    def height(is_caused):
        world = arena()
        if is_caused:
            build(world, cause, ORIGIN)
            world.set('bodies."cloth#1".rotation', [0, 0, 0])
            world.set('bodies."cloth#1".pins', "corners")
            world.set('bodies."cloth#1".position', [0, 2, 0], jump=True)
        put(world, material, (0, 2.4 - nozzle_height(material), 0), 0.15)
        run(world, 2.5)
        return np.median(thing(world, material).position[:, 1])

    held, control = with_and_without(height)
    assert held > 0.8 > control


TRIALS = {
    each.__name__.replace("_", " "): each
    for each in (
        *(burns, melts, pops, launched, goes_off, goes_out, quenched),
        *(floats, sinks, stays, bent, swallowed, kept_out, caught),
    )
} | dict.fromkeys(("blown", "thrown", "pulled"), moves)


@pytest.mark.parametrize(
    ("cause", "material", "word"),
    [
        pytest.param(*cell, marks=() if cell[:2] in QUICK else pytest.mark.thorough)
        for cell in table_of_pairs()
    ],
)
def test_a_pair(cause, material, word):
    TRIALS[word](cause, material)


def test_the_table_has_all_that_moves_and_the_quick_pairs():
    cells = [*table_of_pairs()]
    assert {cell[:2] for cell in cells} >= QUICK
    named = {name for cell in cells for name in cell[:2]}
    assert set(bundled_materials()) - named == {"wall", "ramp", "eraser"}


@pytest.mark.thorough
def test_oil_burns_as_it_floats():
    world = tank(True)
    pour(world, "oil", TANK, 0.8)
    run(world, 3)
    pour(world, "sparks", (TANK[0], 0.5, 0), 0.4)
    run(world, 2.5)
    assert thing(world, "oil").burnt.mean() > 0.2
