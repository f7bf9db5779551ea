"""What `simulate` says when a run goes wrong, and names beyond ASCII in its tables."""

import codecs
import csv
import logging
from pathlib import Path

import pytest

PENDULUM = """forces.g = "gravity"
measures."θ" = { of = "bob", index = 1, quantity = "angle" }

[bodies.bob]
type = "points"
positions = [[0, 0, 0], [0.2, -1, 0]]
springs = [[0, 1]]
stiffness = 1e5
pins = [0]
solver = "euler"
"""
RUN = "simulate", "a.toml", "--seconds", 0.5, "-o", "a.csv"


@pytest.fixture
def simulate(command, monkeypatch):
    Path("a.toml").write_text(PENDULUM, encoding="utf-8")
    monkeypatch.setattr(logging.getLogger("sandbox"), "propagate", False)  # As outside pytest.
    return lambda *options: command(*RUN, *options)[2]


def rows():
    assert Path("a.csv").read_bytes().startswith(codecs.BOM_UTF8)
    with Path("a.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_blow_up_is_reported_once(simulate):
    assert simulate().count("blew up") == 1
    assert list(rows()[0]) == ["time (s)", "θ (deg)"]


@pytest.mark.parametrize("options", [(), ("--every", 30)])
def test_a_sweep_has_each_runs_message_in_its_rows(simulate, options, monkeypatch):
    monkeypatch.setattr("sandbox.export.data.sweep.usable_cores", lambda: 1)
    assert simulate("--sweep", "bodies.bob.solver=[rk4,euler]", *options).count("blew up") == 1
    found = {(row["bodies.bob.solver"], "blew up" in row["message"]) for row in rows()}
    assert found == {("rk4", False), ("euler", True)}


def test_a_source_outside_its_gas_is_reported(simulate):
    gas = "[gases.a]\nresolution = [4, 4, 4]\nsources = [{ position = [0, 0, 50] }]"
    Path("a.toml").write_text(gas)
    assert "sources[0], which is outside its box" in simulate("--seconds", 0, "-o", "a.npz")
