"""Real particles in real fields, which turn far faster than a step."""

import numpy as np
import pytest

from tests.worlds import world_of

FIELD = {"type": "magnetic", "field": [0, 0, 1e-3]}
PROTON, ELECTRON = {"mass": 1.67e-27, "charge": 1.6e-19}, {"mass": 9.11e-31, "charge": -1.6e-19}


def with_one(particle, step_rate=120, field=FIELD):
    body = {"type": "points", "velocity": [1e6, 0, 0], **particle}
    return world_of(step_rate, forces={"b": field}, bodies={"it": body})


def test_an_electron_keeps_to_its_circle():
    world, radius = with_one(ELECTRON), 9.11e-31 * 1e6 / (1.6e-19 * 1e-3)
    world.step(5)
    assert np.linalg.norm(world.bodies["it"].position[0] - [0, radius, 0]) == pytest.approx(radius)
    assert "make the field 1800 times weaker" in world.messages[0]


@pytest.mark.parametrize("field", [FIELD, FIELD | {"radius": 100}])
def test_a_turn_too_fast_for_a_step_names_a_rate_that_will_do(field):
    [message] = with_one(PROTON, field=field).messages
    assert "127 turns in a step" in message
    assert "simulation.step_rate to 960000" in message
    assert with_one(PROTON, 960_000, field).messages == ()


def test_an_emitter_is_told_too_unless_the_fields_cancel():
    emitters, opposite = {"it": PROTON}, FIELD | {"field": [0, 0, -1e-3]}
    assert '"it"' in world_of(120, forces={"b": FIELD}, emitters=emitters).messages[0]
    assert world_of(120, forces={"b": FIELD, "c": opposite}, emitters=emitters).messages == ()
