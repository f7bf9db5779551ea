import os
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import sandbox
from sandbox import limits
from sandbox.scene.footprint import footprint_of
from tests.worlds import GRAVITY, scene_of, steps

TRAIL = {"on": "path", "emitter": "b", "rate": 200}
HUGE = "max_particles = 200_000_000"
GRANDCHILDREN = f"""
[emitters.a]
bursts = [{{ count = 1000 }}]
children = [{{ emitter = "b", count = 1000 }}]
[emitters.b]
children = [{{ emitter = "c", count = 1000 }}]
[emitters.c]
{HUGE}"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("#" * (limits.SCENE_BYTES + 1), "16 MB", id="size"),
        pytest.param("a = " + "[" * 10**5, "16 levels", id="lists"),
        pytest.param("a = " + "{a = " * 10**5, "16 levels", id="tables"),
        pytest.param("\n" + '"a".' * 10**5 + "a = 1", "line 2.*16 levels", id="dots"),
        pytest.param("".join(f"[emitters.e{k}]\n" for k in range(1001)), "1,000", id="objects"),
        pytest.param(GRANDCHILDREN, "emitters.c: .* 201,001,000 particles", id="grandchildren"),
        pytest.param("emitters.a.rate = 0x" + "f" * 5000, "rate", id="digits"),
        pytest.param("format = 0x" + "f" * 5000, "format", id="a vast format"),
        ("[emitters.a]\nmax_particles = 1e10", r"2e\+08"),
        ("[simulation]\nstep_rate = 1e9", r"1e\+06"),
        ("[simulation]\nstep_rate = 1e6\n[emitters.a]\nprewarm = 600", "prewarm.*steps"),
        ("[bodies.a]\ntype = 'cloth'\nresolution = [1e5, 1e5]", "1024"),
        ("[gases.a]\nresolution = [8192, 8192, 8192]", "resolution: .* cells, and the limit"),
        pytest.param(
            "".join(f"[gases.g{k}]\nresolution = [400, 400, 400]\n" for k in range(200)),
            "gases.g0: .*of memory",
            id="cells",
        ),
        pytest.param(
            "".join(f"[bodies.b{k}]\ntype = 'cloud'\ncount = 2e6\n" for k in range(6)),
            "12,000,000 nodes",
            id="nodes",
        ),
        pytest.param(
            "[simulation]\nstep_rate = 1\n[emitters.b]\n[emitters.a]\nrate = 1e6\n"
            "children = [{ on = 'path', emitter = 'b', rate = 1e5 }]",
            "emitters.a: .*GB of memory",
            id="events",
        ),
    ],
)
def test_past_a_limit_is_refused_before_anything_is_allocated(text, cause):
    sandbox.loads("[emitters.a]")
    tracemalloc.start()
    try:
        with pytest.raises(sandbox.SceneError, match=cause):
            sandbox.loads(text)
        assert tracemalloc.get_traced_memory()[1] < 20 * limits.MEGABYTE
    finally:
        tracemalloc.stop()


def test_brackets_in_text_and_comments_are_not_nesting():
    deep = "[{." * 40
    scene = sandbox.loads(f"# {deep}\ntitle = \"\\\"{deep}\"\ndescription = '''\n{deep}'''")
    assert scene.description == deep


def test_an_edit_past_a_limit_changes_nothing():
    world = sandbox.World(sandbox.loads(GRANDCHILDREN.replace(HUGE, "")))
    with pytest.raises(sandbox.SceneError, match="particles"):
        world.set("emitters.c.max_particles", 2e8)
    assert not world.log


def test_large_and_endless_files_are_not_read(tmp_path):
    for name in ("a.toml", "a.obj", "a.dxf"):
        with (tmp_path / name).open("wb") as file:
            file.truncate(limits.FILE_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.csv")
    Image.new("1", (9000, 9000)).save(tmp_path / "a.png")
    for read, name, cause in (
        (sandbox.load, "a.toml", "limit is 16 MB"),
        (sandbox.load, "pipe.csv", "not a plain file"),
        (sandbox.formfinding.read, "a.obj", "limit is 256 MB"),
        (sandbox.formfinding.read, "a.dxf", "limit is 256 MB"),
        (sandbox.formfinding.read, "pipe.csv", "not a plain file"),
        (lambda path: sandbox.kinds.Picture(file=path), "a.png", "9000x9000"),
        (lambda path: sandbox.kinds.Picture(file=path), "pipe.csv", "not a plain file"),
    ):
        with pytest.raises(sandbox.SandboxError, match=cause):
            read(tmp_path / name)


def test_a_steady_hierarchys_size_is_rate_times_lifetime():
    parent = {
        "rate": 1000,
        "lifetime": 2,
        "children": [{"on": "birth", "emitter": "b", "count": 5}],
    }
    scene = scene_of(emitters={"a": parent, "b": {"lifetime": [1, 3]}})
    assert footprint_of(scene).particles == pytest.approx(1000 * 2 + 5000 * 3, rel=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_no_hierarchy_outgrows_its_footprint(seed):
    random = np.random.default_rng(seed)

    def emitter(*children):
        on = random.choice(["birth", "death", "collision", "path"], len(children)).tolist()
        return {
            "rate": random.choice([0, 7.5, 90]).item(),
            "rate_variation": random.choice([0, 40]).item(),
            "bursts": [{"count": [0, 20], "interval": random.uniform(0.05, 2), "time": 0.1}],
            "duration": random.uniform(0.2, 3),
            "lifetime": sorted(random.uniform(0.01, 0.6, 2).tolist()),
            "children": [
                {"on": o, "emitter": e, "count": [1, 3]} for o, e in zip(on, children, strict=True)
            ],
        }

    emitters = {"a": emitter("b", "c"), "b": emitter("c"), "c": emitter()}
    scene = scene_of(30, emitters=emitters, forces=GRAVITY, colliders={"floor": "plane"})
    world, most = sandbox.World(scene), footprint_of(scene).by_emitter
    for _ in steps(world, 2):
        assert all(len(world.emitters[name]) <= most[name] for name in most)
    assert world.emitters["c"].born


@pytest.mark.parametrize(
    "tables",
    [
        {"emitters": {"a": {"rate": 1e6, "lifetime": 0.2}}},
        {"emitters": {"a": {"rate": 2e5, "lifetime": 0.2, "draw": {"type": "ribbon"}}}},
        {"bodies": {"a": {"type": "cloth", "resolution": [100, 100], "substep_rate": 30}}},
        {"bodies": {"a": {"type": "cloud", "count": 4000, "trail": {}}}},
        {"emitters": {"a": {"rate": 5e4, "lifetime": 0.2}}, "forces": {"f": "flocking"}},
        {
            "emitters": {
                "a": {"rate": 3e4, "lifetime": 0.1, "children": [TRAIL]},
                "b": {"lifetime": 0.1},
            }
        },
    ],
    ids=["particles", "ribbons", "cloth", "trails", "flock", "children"],
)
def test_the_estimate_of_memory_is_above_what_is_used_but_near_it(tables):
    scene = scene_of(30, **tables)
    sandbox.World(scene).step(8)
    tracemalloc.start()
    sandbox.World(scene).step(260 if "trail" in str(tables) else 8)
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert used < footprint_of(scene).nbytes < 6 * used


FULL = {"lifetime": 0.5, "max_particles": 50_000}
PARENT = {"rate": 500, "lifetime": 0.2, "children": [{"emitter": "a", "count": 1000}] * 50}


@pytest.mark.parametrize(
    "emitters",
    [
        {"a": FULL | {"bursts": [{"count": 50_000, "interval": 0.001}]}},
        {"a": FULL | {"bursts": [{"count": 50_000, "interval": 0.01}], "lifetime": 1.5}},
        {"a": FULL | {"bursts": [{"count": 20_000, "time": k / 100} for k in range(200)]}},
        {"a": FULL | {"rate": 1e9}},
        {"a": FULL, "parent": PARENT},
    ],
    ids=["repeats", "longer lives", "many bursts", "rate", "many children"],
)
def test_max_particles_holds_within_a_long_step(emitters):
    scene = scene_of(1, emitters=emitters)
    sandbox.World(scene).step()
    tracemalloc.start()
    world = sandbox.World(scene)
    world.step(3)
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert used < footprint_of(scene).nbytes
    assert 50_000 <= world.emitters["a"].born <= 3 * 50_000
    assert world.emitters["a"].dropped
