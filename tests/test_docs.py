import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from scipy import optimize

import sandbox
from sandbox import limits
from sandbox.scene.loading import BUNDLED_FOLDER
from tests import desktop, reference, schema
from tests.export.scenes import frames_of
from tests.worlds import thorough

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPT = re.compile(r"# (\w+\.py)\n")
# Runs a script, and after some frames counts its warm pixels and closes its window.
WATCHER = """import runpy, sys, moderngl, numpy as np, pygame
frames = []
def watching(show):
    def shown(*window):
        frames.append(None)
        if len(frames) >= 30:
            context = window[0].context if window else moderngl.get_context()
            pixels = np.frombuffer(context.screen.read(), np.uint8).reshape(-1, 3)
            print((pixels[..., 0] > 140).sum())
            pygame.event.post(pygame.Event(pygame.QUIT))
        show(*window)
    return shown
from sandbox.app.window import (Window)
pygame.display.flip, Window.show = watching(pygame.display.flip), watching(Window.show)
runpy.run_path(sys.argv[1], run_name="__main__")
"""
# Runs the game at a steady 60 frames a second. It clicks once the first effect is over, and prints
# the middle of the warm pixels soon after.
CLICKER = """import runpy, sys, numpy as np, pygame
frames = []
class Clock:
    def tick(self, rate):
        return 250 if len(frames) < 7 else 1000 / rate
def flip():
    frames.append(None)
    if len(frames) == 7:
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(500, 120), button=1))
    if len(frames) == 11:
        red = pygame.surfarray.array3d(pygame.display.get_surface())[..., 0]
        print(*np.argwhere(red > 140).mean(axis=0))
        pygame.event.post(pygame.Event(pygame.QUIT))
pygame.display.flip, pygame.time.Clock = flip, Clock
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def saved_script(name, folder):
    [code] = (code for code in blocks("embedding.md", "python") if SCRIPT.match(code)[1] == name)
    (folder / name).write_text(code, encoding="utf-8")
    return folder / name


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `tests/run gallery`"


def test_the_example_of_a_new_force_follows_hookes_law(tmp_path):
    [code] = blocks("architecture.md", "python")
    (tmp_path / "spring.py").write_text(code, encoding="utf-8")
    script = """import sandbox, spring
sandbox.forces.FORCES.add(spring.Spring)
world = sandbox.World(sandbox.loads("forces.s = 'spring'"))
world.add("emitters.a", {"position": [1, 0, 0], "speed": 0})
world.burst("a", 1)
world.step(240)
print(world.emitters["a"].position[0, 0])"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert float(printed) == pytest.approx(np.cos(2), abs=1e-4)


def test_the_schema_is_current():
    assert schema.FILE.read_text(encoding="utf-8") == schema.text(), "run `tests/run gallery`"


def test_the_schema_takes_real_scenes_and_refuses_mistakes():
    rules = jsonschema.Draft202012Validator(json.loads(schema.FILE.read_text(encoding="utf-8")))
    rules.check_schema(rules.schema)
    for file in (*BUNDLED_FOLDER.glob("*.toml"), ROOT / "tests/scene/format-1.toml"):
        rules.validate(tomllib.loads(file.read_text(encoding="utf-8")))
    for text in (
        "emitters.a.rat = 1",
        "emitters.a.rate = -1",
        "emitters.a.position = [1, 2]",
        "emitters.a.blend = 'mix'",
        "emitters.a.children = [{}]",
        "forces.a = {}",
        "forces.a = { type = 'gravity', strength = 1 }",
    ):
        assert not rules.is_valid(tomllib.loads(text)), text


def test_the_limits_are_those_of_the_code():
    rows = {  # The start of each row, and the limits whose numbers it gives, in order.
        "A scene file": "SCENE_BYTES",
        "Nesting": "NESTING",
        "Forces": "OBJECTS",
        "Emitters in all": "EFFECT_EMITTERS",
        "Keys of one track": "KEYS",
        "Measures": "MEASURES",
        "Samples": "MEASURE_BYTES",
        "Bins": "BINS",
        "A plot's formula": "FORMULA_CHARACTERS FORMULA_NESTING",
        "Values in one sweep": "SWEEP_VALUES",
        "Particles": "PARTICLES",
        "Nodes": "NODES",
        "Pieces": "PIECES",
        "Cells of one gas": "CELLS",
        "Materials": "MATERIALS",
        "What one frame pours": "POURED",
        "Memory": "",
        "`step_rate`": "STEP_RATE",
        "Steps of prewarming": "PREWARM_STEPS",
        "A drawing": "FILE_BYTES",
        "A DXF": "DRAWING_ENTITIES DRAWING_POINTS",
        "A model": "TRIANGLES",
        "A model that particles": "PARTICLE_TRIANGLES",
        "Entries in": "EXTRA_DRAWINGS",
        "An image": "IMAGE_PIXELS",
        "The text": "CHARACTERS",
        "A picture": "PICTURE_SIDE",
        "A sprite sheet": "SHEET_SIDE IMAGE_PIXELS",
        "One export": "FRAMES STEPS",
        "A clip": "SOUND_HOURS",
    }
    text = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    _, *table = re.findall(r"^\| (.+) \| (.+) \|$", text, re.MULTILINE)
    for (what, most), (start, names) in zip(table, rows.items(), strict=True):
        assert what.startswith(start)
        numbers = re.findall(r"(\d+)( MB)?", most.replace(",", ""))
        written = [int(number) * (2**20 if unit else 1) for number, unit in numbers]
        assert written == [getattr(limits, name) for name in names.split()], what
    declared = {name for name in vars(limits) if name.isupper() and name[0] != "_"}
    assert declared == {"MEGABYTE", *" ".join(rows.values()).split()}


@pytest.mark.usefixtures("shared_context")
def test_the_first_effect_can_be_followed(command):
    emitter, *rest = blocks("first-effect.md", "toml")
    Path("sparks.toml").write_text("\n".join([emitter, *blocks("first-effect.md", "text"), *rest]))
    for line in blocks("first-effect.md", "sh")[0].splitlines():
        small = ["--size", "96x54"] * ("render" in line)
        assert command(*shlex.split(line)[1:], *small)[::2] == (0, "")
    assert (frames_of("sparks.gif")[..., 0] > 200).mean() > 0.005


@pytest.mark.parametrize("name", ["game_3d.py", thorough("magnet.py")])
def test_the_examples_show_something(name, display, tmp_path):
    command = [sys.executable, "-c", WATCHER, saved_script(name, tmp_path)]
    seen = subprocess.check_output(command, env=desktop.environment(display), timeout=240)
    assert int(seen.split()[-1]) > 100


def test_the_game_spawns_an_effect_where_it_is_clicked(display, tmp_path):
    command = [sys.executable, "-c", CLICKER, saved_script("game.py", tmp_path)]
    seen = subprocess.check_output(command, env=desktop.environment(display), timeout=240)
    assert [float(word) for word in seen.split()[-2:]] == pytest.approx([500, 120], abs=3)


def test_the_sweep_finds_the_best_angle(tmp_path):
    def reach(angle):  # Under linear drag, in closed form but for the time of flight.
        across, up, terminal = 20 * np.cos(angle), 20 * np.sin(angle), 9.81 / 0.5
        time = optimize.brentq(
            lambda t: (up + terminal) * 2 * -np.expm1(-t / 2) - terminal * t, 0.1, 9
        )
        return across * 2 * -np.expm1(-time / 2)

    best, angle = max((reach(np.radians(degrees)), degrees) for degrees in range(20, 61))
    words = subprocess.check_output([sys.executable, saved_script("sweep.py", tmp_path)]).split()
    assert (int(words[0]), float(words[3])) == pytest.approx((angle, best), abs=0.01)


def test_the_gallery_shows_every_scene():
    text = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    shown = re.findall(r"\(gallery/([\w-]+)\.jpg\) `\1`", text)
    assert sorted(shown) == sorted(sandbox.bundled())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.glb").write_bytes((ROOT / "assets/models/dish.glb").read_bytes())
    (tmp_path / "panels.obj").write_bytes((ROOT / "assets/drawings/panels.obj").read_bytes())
    text, names = page.read_text(encoding="utf-8"), {}
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", text))
    for language, code in re.findall(r"```(toml|python)\n(.*?)```", text, re.DOTALL):
        if language == "toml":
            sandbox.World(sandbox.loads(code)).step()
        elif not SCRIPT.match(code):
            exec(code, names)
