"""A layer's name reads back from each format, or there is a message."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sandbox import formfinding

KEPT = ["a##b", "#x", "Line #1", "{roof}", "Опоры 2", "a\u2212b", "'+1", "12", "edges", "e\u0301"]
PIECES = [*"#\\/ \t\n\r\"',;=|{}^aA1é支\0\xa0", "\\U+0416", ";1;2;3;4;5;6"]


def read_back(folder, names, suffix):
    rows = (f"{k},0,0,{k + 1},0,0" for k in range(len(names)))
    (folder / "in.csv").write_text("\n".join(rows))
    net = replace(formfinding.read(folder / "in.csv"), edge_layers=np.array(names, object))
    with warnings.catch_warnings(record=True, action="always") as caught:
        formfinding.write(
            folder / f"a.{suffix}",
            net,
            formfinding.hang(net.nodes, net.edges, range(len(net.nodes)), 0),
        )
    back = formfinding.read(folder / f"a.{suffix}").edge_layers.tolist()
    return back, "\n".join(str(each.message) for each in caught)


@pytest.mark.parametrize("suffix", ["obj", "dxf", "csv"])
def test_names_read_back(tmp_path, suffix):
    assert read_back(tmp_path, KEPT, suffix) == (KEPT, "")


@pytest.mark.parametrize("suffix", ["obj", "dxf", "csv"])
def test_any_name_reads_back_or_its_new_one_is_given(tmp_path, suffix):
    random = np.random.default_rng(0)
    for _ in range(5):
        picks = (random.integers(len(PIECES), size=random.integers(1, 5)) for _ in range(60))
        names = list(dict.fromkeys("".join(PIECES[k] for k in each) for each in picks))
        names.append("long " * 60)
        back, said = read_back(tmp_path, names, suffix)
        assert len(set(back)) == len(names)
        for name, new in zip(names, back, strict=True):
            assert (name != new) == (f"layer {name!r} is written as {new!r}" in said)


def test_the_command_says_what_became_of_layers(command):
    Path("a.obj").write_text("v 0 0 0\nv 1 0 0\nv 2 0 0\ng a/b # note\nl 1 2 3\ng feet\np 1 3")
    status, said, _ = command("formfind", "a.obj", "--anchors", "marked", "-o", "a.dxf")
    assert (status, "'a/b' is written as 'a_b'" in said, 'not keep: "feet"' in said) == (0, 1, 1)
