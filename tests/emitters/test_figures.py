"""Text and images as shapes, and the force that gathers particles into one."""

import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox.forces import FORCES
from tests.worlds import bits, body_of, run, scene_of, spray, world_of

pytestmark = pytest.mark.both_devices

# Its only letter, A, is a triangle with corners at (0, 0), (1, 0) and (0, 0.5).
FONT = Path(__file__).parents[1] / "scene" / "format-1.ttf"
TRIANGLE = {"type": "text", "text": "A", "font": str(FONT), "size": [6, 100, 0]}
RED, BLUE, WHITE, NOTHING = (255, 0, 0, 255), (0, 0, 255, 85), (255,) * 4, (0, 255, 0, 0)


@pytest.fixture
def flag(tmp_path):
    """Four pixels of a metre each."""
    Image.fromarray(np.uint8([[RED, NOTHING], [BLUE, WHITE]])).save(tmp_path / "flag.png")
    return {"type": "image", "file": str(tmp_path / "flag.png"), "size": [5, 2, 0]}


def quadrants(position):
    """0 to 3, in reading order."""
    return (position[:, 0] > 0) + 2 * (position[:, 1] < 0)


@pytest.mark.long_on_gpu
def test_text_fills_its_letters_evenly():
    _, particles = spray(count=1000, shape=TRIANGLE | {"size": [6, 4, 2]}, eject="normal")
    x, y, z = (particles.position + np.array([3, 1.5, 0])).T
    assert min(x.min(), y.min()) >= 0
    assert (x / 6 + y / 3).max() == pytest.approx(1, abs=0.01)
    # At random, a thousand would miss the centroid by some 0.045 m.
    assert [x.mean(), y.mean(), z.mean(), z.var()] == pytest.approx([2, 1, 0, 1 / 3], abs=0.012)
    assert (particles.velocity == [0, 0, 1]).all()


@pytest.mark.long_on_gpu
def test_lines_are_centred_and_the_default_font_reads_from_the_front():
    _, particles = spray(count=2000, shape={"type": "text", "text": "L\r\nMMM"})
    x, y, _ = particles.position.T
    assert np.ptp(x) == pytest.approx(4, abs=0.03)
    assert abs(x[y > 0].min() + x[y > 0].max()) < 0.15
    assert x[y > y.max() - 0.5].max() < 0  # The stem of the L.


@pytest.mark.parametrize(
    ("mask", "shares"), [("alpha", [3, 0, 1, 3]), ("light", [3, 0, 1, 3]), ("dark", [3, 0, 1, 0])]
)
def test_an_image_gives_its_colours_in_proportion_to_its_mask(flag, mask, shares):
    _, particles = spray(count=100 * sum(shares), shape=flag | {"mask": mask}, color="#80ffff")
    pixel = quadrants(particles.position)
    assert np.bincount(pixel, minlength=4) == pytest.approx(100 * np.array(shares), abs=3)
    assert abs(particles.position).max(axis=0) == pytest.approx([1, 1, 0], abs=0.02)
    expected = np.array([RED, NOTHING, BLUE, WHITE])[pixel, :3] / 255 * [128 / 255, 1, 1]
    assert particles.color == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "region",
    [
        {},
        pytest.param({"region": {"type": "sphere", "radius": 1000}}, marks=pytest.mark.long_on_gpu),
    ],
)
def test_each_particle_closes_in_on_its_own_pixel_while_others_die(flag, region):
    there = {"position": [5, 0, 0], "rotation": [0, 180, 0], "shape": flag | {"size": [4, 4, 0]}}
    forces = {"f": {"type": "gather", "rate": 3, **there, **region}}
    world, particles = spray(count=900, shape=flag, speed=0, lifetime=[0.1, 2], forces=forces)
    start, mark = particles.position, world.snapshot()
    run(world, 1)
    start, ended = start[particles.id], bits(world)
    goal = start * [-2, 2, 2] + [5, 0, 0]
    assert 300 < len(start) < 600
    assert particles.position == pytest.approx(goal + (start - goal) * 4 / math.e**3, abs=2e-3)
    world.restore(mark)
    run(world, 1)
    assert bits(world) == ended


@pytest.mark.long_on_gpu
def test_it_holds_between_two_ages_keeps_up_with_a_motion_and_is_stable_at_any_rate():
    dot = {"shape": TRIANGLE | {"size": [0, 0, 0]}, "motion": {"type": "linear"}, "rate": 1e9}
    forces = {"f": {"type": "gather", "from_age": 0.5, "until_age": 1.5, **dot}}
    world, particles = spray(count=1, forces=forces)
    run(world, 0.5)
    assert particles.position[0] == pytest.approx([0, 0.5, 0], abs=1e-4)
    run(world, 1)
    assert particles.position[0] == pytest.approx([1.5, 0, 0], abs=1e-4)
    world.set("forces.f.position", [0, 9, 0])
    run(world, 0.5)
    assert particles.position[0] == pytest.approx([2, 0, 0], abs=1e-3)


@pytest.mark.long_on_gpu
def test_a_new_word_takes_effect_and_a_model_is_covered_by_area(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 3 0 0\nv 0 0 3\nv 0 1 0\nf 1 2 3\nf 1 2 4\n")
    forces = {"f": {"type": "gather", "rate": 30, "shape": TRIANGLE | {"text": "AA"}}}
    world, particles = spray(count=400, forces=forces)
    world.set("forces.f.shape.text", "A")
    run(world, 0.5)
    assert particles.position.mean(axis=0) == pytest.approx([-1, -0.5, 0], abs=0.03)
    world.set("forces.f.shape", {"type": "mesh", "file": str(tmp_path / "a.obj"), "scale": 2})
    run(world, 0.5)
    assert particles.position.mean(axis=0) == pytest.approx([2, 1 / 6, 1.5], abs=0.03)


@pytest.mark.long_on_gpu
def test_a_node_goes_by_its_number():
    forces = {"f": {"type": "gather", "rate": 20, "shape": TRIANGLE}}
    slack = {"resolution": [4, 4], "stiffness": 1e-6, "shear": 0, "bend": 0, "damping": 0}
    world, cloth = body_of("cloth", forces=forces, **slack)
    run(world, 1)
    assert cloth.position == pytest.approx(spray(count=16, shape=TRIANGLE)[1].position, abs=0.05)


@pytest.mark.cpu
def test_a_force_of_ones_own_reads_ids(monkeypatch):
    monkeypatch.setattr(FORCES, "_kinds", dict(FORCES))

    @sandbox.force
    def by_id(particles):
        return np.outer(particles.id, [1, 0, 0])

    dying = {"bursts": [{"count": 3000}], "speed": 0, "lifetime": [0.01, 0.2]}
    world = world_of(emitters={"a": dying, "b": dying}, forces={"f": {"type": "by_id"}})
    run(world, 0.1)
    for particles in world.emitters.values():
        assert 0 < len(particles) < 2000
        assert particles.velocity[:, 0] == pytest.approx(0.1 * particles.id, rel=1e-4)


@pytest.mark.cpu
@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"font": "none.ttf"}, r"font: cannot read .*none\.ttf"),
        ({"font": "clear.png"}, "font: cannot read .*not a TrueType or OpenType font"),
        ({"font": "broken.ttf"}, r"font: cannot read .*broken\.ttf"),
        ({"text": "AB"}, r'text: format-1\.ttf has no "B"'),
        ({"text": " \n"}, "text: expected something to show"),
        ({"text": ""}, "text: expected something to show"),
        ({"text": "A" * 1001}, "text: .* the limit is 1,000"),
        ({"type": "image", "file": "broken.ttf"}, "file: cannot read .*not an image"),
        ({"type": "image", "file": "clear.png"}, r"file: all of clear\.png is transparent"),
        ({"type": "image", "file": "black.png", "mask": "light"}, "mask: no part .* is light"),
    ],
)
def test_what_cannot_be_shown_is_an_error_at_its_place(tmp_path, monkeypatch, keys, cause):
    monkeypatch.chdir(tmp_path)
    Image.new("RGBA", (2, 2)).save("clear.png")
    Image.new("RGB", (2, 2)).save("black.png")
    font = FONT.read_bytes()
    entry = font.index(b"glyf")
    start, size = np.frombuffer(font, ">u4", 2, entry + 8)
    Path("broken.ttf").write_bytes(font[:start] + b"\x7f" * size + font[start + size :])
    shape = keys if "type" in keys else TRIANGLE | keys
    for section, table in (("emitters", {}), ("forces", {"type": "gather"})):
        with pytest.raises(sandbox.SceneError, match=rf"{section}\.a\.shape\.{cause}"):
            scene_of(**{section: {"a": table | {"shape": shape}}})
