"""What other programs find in a GLB and a USD."""

import math
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom, UsdShade, UsdValidation
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import sandbox
from sandbox.export.animation import animate, glb_morphs, glb_poses, usd, usd_stage
from sandbox.history.run import Run, Take
from sandbox.history.run_file import save_run
from sandbox.scene.edits import Add, Remove, Set
from sandbox.world import Entry
from tests import textured
from tests.export.readers import READERS, Blender, Gltf, Stage, khronos_issues
from tests.export.scenes import DOT, written
from tests.worlds import GRAVITY, G, scene_of

FPS, RATE, FRAMES = 25, 60, 16  # Only every fifth frame falls on a step.
SECONDS = (FRAMES - 1) / FPS
TOLERANCE = 1e-5  # m
ORANGE = (1, 0.21586, 0)  # #ff8000 in linear light.
CUBE = {"type": "box", "size": [1, 1, 1]}
BODIES = {
    "sheet": {
        "type": "cloth",
        "resolution": [7, 6],
        "position": [0, 3, 0],
        "pins": "corners",
        "total_mass": 30,
        "stiffness": 200,
        "tear": 0.3,
    },
    "crates": {
        "type": "rigid",
        "shape": CUBE,
        "positions": [[5, 2, 0], [8, 2, 1]],
        "spin": [100, 700, 0],
        "color": "#ff8000",
    },
}
# Born at 0.11 s and 0.31 s, and dead 0.3 s later.
SHOTS = DOT | {"bursts": [{"time": 0.11, "count": 1}, {"time": 0.31, "count": 1}], "lifetime": 0.3}
DOOR = {"type": "box", "size": [2, 1, 0.5], "position": [0, 0, -9], "spin": [0, 400, 0]}
both = pytest.mark.parametrize("suffix", READERS)


def studio():
    gravity = {"g": {"type": "gravity", "targets": ["sheet", "crates"]}}
    tracks = {"lift": {"path": "colliders.door.position[1]", "keys": [[0, 0], [1, 2]]}}
    things = {"bodies": BODIES, "emitters": {"shots": SHOTS}, "colliders": {"door": DOOR}}
    return scene_of(RATE, forces=gravity, tracks=tracks, **things)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Buffers are so small that each way of spilling to disk is taken."""
    folder = tmp_path_factory.mktemp("animation")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(glb_poses, "_BLOCK_BYTES", 200)
        patch.setattr(usd_stage, "_UNSAVED_BYTES", 20_000)
        for suffix in READERS:
            animate(studio(), SECONDS, folder / f"a{suffix}", FPS)
    return folder / "a"


@pytest.fixture(scope="module")
def simulated():
    """For each frame, the sheet's triangles and the crates' poses, from the steps on each side."""
    world, frames = sandbox.World(studio()), []

    def state():
        sheet, crates = world.bodies["sheet"], world.bodies["crates"]
        return [np.array(each) for each in (sheet.position, crates.position, crates.orientation)]

    for frame in range(FRAMES):
        before, steps = state(), frame * RATE / FPS
        while world.steps < steps:
            before = state()
            world.step()
        lag = world.steps - steps
        nodes, *poses = (b * lag + a * (1 - lag) for b, a in zip(before, state(), strict=True))
        frames.append((nodes[world.bodies["sheet"].faces], *poses))
    assert len(frames[0][0]) == len(frames[1][0]) > len(frames[-1][0]) > 0  # It tears.
    return frames


def farthest(found, expected):
    """The largest distance from a point of either set to the other."""
    a, b = np.reshape(found, (-1, 3)), np.reshape(expected, (-1, 3))
    return max(KDTree(a).query(b)[0].max(), KDTree(b).query(a)[0].max())


def centres(shapes, count):
    return shapes if shapes.ndim == 2 else shapes.reshape(count, -1, 3).mean(axis=1)


def expect_the_studio(reader, simulated):
    box = trimesh.creation.box(DOOR["size"]).vertices
    for frame, (sheet, position, orientation) in enumerate(simulated):
        shapes, time = reader.shapes(frame), frame / FPS
        assert shapes["sheet"] == pytest.approx(sheet, abs=TOLERANCE)
        door = Rotation.from_euler("y", 400 * time, True).apply(box) + np.array([0, 2 * time, -9])
        assert farthest(shapes["door"], door) < TOLERANCE
        for crate, centre, turn in zip(
            np.split(shapes["crates"], 2), position, orientation, strict=True
        ):
            own = Rotation.from_quat(turn).inv().apply(crate.reshape(-1, 3) - centre)
            bounds = np.array([own.min(axis=0), own.max(axis=0)])
            assert bounds == pytest.approx(np.outer([-0.5, 0.5], [1, 1, 1]), abs=TOLERANCE)
        ages = [time - birth for birth in (0.11, 0.31) if 0 <= time - birth < 0.3]
        if not ages:
            assert "shots" not in shapes
        else:
            expected = [(-3 + 5 * age, 0, 0) for age in ages]
            assert farthest(centres(shapes["shots"], len(ages)), expected) < TOLERANCE


@both
def test_each_frame_has_everything_in_its_place(suffix, exported, simulated):
    reader = READERS[suffix](exported.with_suffix(suffix), FPS)
    assert reader.seconds == pytest.approx(SECONDS)
    expect_the_studio(reader, simulated)


@pytest.mark.thorough
@both
def test_blender_has_everything_in_its_place(suffix, exported, simulated):
    expect_the_studio(Blender(exported.with_suffix(suffix), FPS, FRAMES), simulated)


def test_a_cloth_that_tears_stays_one_object(exported):
    names = [node.name for node in Gltf(exported.with_suffix(".glb"), FPS).file.nodes]
    assert [name for name in names if "sheet" in name and "wires" not in name] == ["sheet"]
    scene = trimesh.load(exported.with_suffix(".glb"), process=False)
    assert len(scene.geometry[scene.graph["sheet"][1]].faces) == 2 * 6 * 5


def test_usd_points_have_ids_velocities_colours_and_widths(exported):
    stage = Stage(exported.with_suffix(".usdc"), FPS)
    assert [stage.value("shots.ids", k).tolist() for k in (0, 3, 9, 12)] == [[], [0], [0, 1], [1]]
    assert stage.value("shots.widths", 9) == pytest.approx([1.5, 1.5])
    assert stage.value("shots.primvars:displayColor", 3)[0] == pytest.approx(ORANGE, abs=1e-4)
    points = UsdGeom.Points.Get(stage.usd, "/World/shots")
    [blurred] = points.ComputePointsAtTime(3.25, 3)  # As a renderer does, by the velocities.
    assert blurred[0] == pytest.approx(-3 + 5 * (3.25 / FPS - 0.11), abs=TOLERANCE)


def test_a_glb_has_the_colours(exported):
    gltf = Gltf(exported.with_suffix(".glb"), FPS)
    shown = {name: primitive for name, _, primitive in gltf.shown(3)}
    assert gltf.array(shown["shots"].attributes.COLOR_0)[0] == pytest.approx([*ORANGE, 1], abs=1e-4)
    surface = gltf.file.materials[shown["crates"].material].pbrMetallicRoughness
    red, green, blue, _ = surface.baseColorFactor
    assert (green / red, blue) == pytest.approx(ORANGE[1:], abs=0.05)  # Pieces vary in shade.


def test_a_material_keeps_its_roughness_metal_and_glow(tmp_path):
    lamp = CUBE | {"color": "red", "roughness": 0.25, "metal": 0.5, "glow": 3}
    for suffix in READERS:
        animate(scene_of(colliders={"lamp": lamp}), 0, tmp_path / f"a{suffix}", FPS)
    [material] = Gltf(tmp_path / "a.glb", FPS).file.materials
    surface, stage = material.pbrMetallicRoughness, Stage(tmp_path / "a.usdc", FPS)
    assert (surface.roughnessFactor, surface.metallicFactor) == (0.25, 0.5)
    assert material.emissiveFactor == [1, 0, 0]
    assert material.extensions["KHR_materials_emissive_strength"] == {"emissiveStrength": 3}
    for name, value in {"roughness": 0.25, "metallic": 0.5, "emissiveColor": [3, 0, 0]}.items():
        assert stage.value(f"Materials/lamp/surface.inputs:{name}", 0).tolist() == value


def test_the_camera_is_the_scenes(tmp_path):
    scene = scene_of(camera={"position": [3, 0, 0], "target": [0, 0, 0], "fov": 50, "spin": 90})
    for suffix in READERS:
        animate(scene, 1, tmp_path / f"a{suffix}", 2)
    gltf, stage = Gltf(tmp_path / "a.glb", 2), Stage(tmp_path / "a.usdc", 2)
    frustum = UsdGeom.Camera.Get(stage.usd, "/World/camera").GetCamera(2).frustum
    ahead = Rotation.from_quat(gltf.value(0, "rotation", 2, None)).apply([0, 0, -1])
    for found in (
        [*frustum.position, *frustum.ComputeViewDirection(), frustum.GetFOV(True)],
        [
            *gltf.value(0, "translation", 2, None),
            *ahead,
            math.degrees(gltf.file.cameras[0].perspective.yfov),
        ],
    ):
        assert found == pytest.approx([0, 0, -3, 0, 0, 1, 50], abs=1e-4)


def painted(path, name):
    """An object's triangles, (m, 3, 3), their UVs from the top left, and its picture."""
    if path.suffix == ".glb":
        gltf = Gltf(path, FPS)
        [primitive] = (each for own, _, each in gltf.shown(0) if own == name)
        uv = gltf.array(primitive.attributes.TEXCOORD_0)[gltf.array(primitive.indices).ravel()]
        return gltf.shapes(0)[name], uv.reshape(-1, 3, 2), gltf.picture(primitive)
    stage = Stage(path, FPS)
    binding = UsdShade.MaterialBindingAPI(stage.usd.GetPrimAtPath(f"/World/{name}"))
    surface = binding.ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
    file = UsdShade.Shader(surface.GetInput("diffuseColor").GetConnectedSource()[0]).GetInput(
        "file"
    )
    uv = stage.value(f"{name}.primvars:st", 0).reshape(-1, 3, 2) * (1, -1) + (0, 1)
    return stage.shapes(0)[name], uv, np.array(Image.open(file.Get().resolvedPath))


@both
def test_a_model_keeps_its_uvs_and_its_texture(suffix, tmp_path):
    model = {
        "type": "mesh",
        "file": textured.write_model(tmp_path / "m.obj"),
        "position": [0, 0, 0],
    }
    animate(scene_of(bodies={"m": model}), 0, path := tmp_path / f"a{suffix}", FPS)
    triangles, uv, picture = painted(path, "m")
    assert uv == pytest.approx(textured.expected_uv(triangles))
    assert (picture[8::16, 8::16] == textured.QUARTERS).all()


@both
def test_a_pattern_becomes_a_texture_on_the_unit_square(suffix, tmp_path):
    draw = {"type": "surface", "pattern": "checks", "repeats": 2, "second_color": "blue"}
    cloth = {"type": "cloth", "size": [2, 2], "resolution": [9, 9], "color": "red", "draw": draw}
    animate(scene_of(bodies={"c": cloth}), 0, path := tmp_path / f"a{suffix}", FPS)
    triangles, uv, picture = painted(path, "c")
    assert (uv.min(), uv.max()) == (0, 1)
    column, row = (uv.mean(axis=1) * len(picture)).astype(int).T
    # Squares of half a metre, with a red one at the centre.
    is_blue = np.rint(2 * triangles.mean(axis=1)[:, [0, 2]]).sum(axis=1) % 2
    assert (picture[row, column] == np.where(is_blue[:, None], textured.BLUE, textured.RED)).all()


@both
def test_a_run_with_things_that_come_change_and_go(suffix, command, monkeypatch):
    monkeypatch.setattr(glb_morphs, "MOST_TARGETS", 2)
    scene = sandbox.load(written(emitters={"a": DOT}))
    log = (
        Entry(12, Add("bodies.b", {"type": "rigid", "shape": CUBE, "position": [0, 7, 0]})),
        Entry(18, Set("bodies.b.positions", [[0, 0, 0], [4, 0, 0]])),
        Entry(18, Set("simulation.step_rate", 60)),
        Entry(30, Remove("bodies.b")),
    )
    save_run(Run((Take(scene, log, (), 0.25, 1),)), Path("a.run"))
    assert (
        "8 frames at 10 a second"
        in command("simulate", "a.run", "--fps", 10, "-o", f"a{suffix}")[1]
    )
    frames = list(map(READERS[suffix](f"a{suffix}", 10).shapes, range(8)))
    dots = [centres(each["a"], 1)[0, 0] for each in frames]
    assert dots == pytest.approx(-3 + 5 * (0.25 + np.arange(8) / 10), abs=TOLERANCE)
    widths = [np.ptp(each["b"][..., 0]) if "b" in each else 0 for each in frames]
    assert widths == pytest.approx([0, 0, 1, 1, 5, 5, 0, 0], abs=TOLERANCE)


@both
def test_a_saved_state_is_frame_0_and_the_seconds_count_from_it(suffix, command):
    world = sandbox.World(sandbox.load(written(emitters={"a": DOT})))
    world.step(round(world.scene.simulation.step_rate / 2))
    sandbox.save(world, "b.toml")
    said = command("simulate", "b.toml", "--seconds", 0.3, "--fps", 10, "-o", f"a{suffix}")[1]
    assert "4 frames" in said
    frames = map(READERS[suffix](f"a{suffix}", 10).shapes, range(4))
    dots = [centres(each["a"], 1)[0, 0] for each in frames]
    assert dots == pytest.approx(-3 + 5 * (0.5 + np.arange(4) / 10), abs=TOLERANCE)


def test_many_pieces_are_instances_and_as_exact(tmp_path, monkeypatch, exported):
    monkeypatch.setattr(usd, "MOST_PIECE_PRIMS", 1)
    animate(studio(), 3 / FPS, tmp_path / "a.usdc", FPS)
    stage, usual = Stage(tmp_path / "a.usdc", FPS), Stage(exported.with_suffix(".usdc"), FPS)
    assert UsdGeom.PointInstancer.Get(stage.usd, "/World/crates")
    assert stage.shapes(3)["crates"] == pytest.approx(usual.shapes(3)["crates"], abs=TOLERANCE)


def test_what_rests_and_then_moves_does_not_set_out_early(tmp_path):
    track = {"path": "colliders.c.position[0]", "keys": [[0, 0], [0.5, 1]], "easing": "step"}
    animate(scene_of(colliders={"c": CUBE}, tracks={"t": track}), 1, tmp_path / "a.usd", 4)
    stage = Stage(tmp_path / "a.usd", 4)
    assert [stage.value("c.xformOp:translate", k)[0] for k in range(5)] == [0, 0, 1, 1, 1]
    assert not stage.usd.GetAttributeAtPath("/World/c.points").GetNumTimeSamples()


@both
def test_a_mesh_particle_points_along_its_flight(suffix, tmp_path):
    coin = DOT | {"draw": {"type": "mesh", "shape": "coin", "align": "velocity"}}
    animate(scene_of(emitters={"coin": coin}), 0.2, path := tmp_path / f"a{suffix}", FPS)
    corners = READERS[suffix](path, FPS).shapes(5)["coin"].reshape(-1, 3)
    assert np.hypot(*corners[:, 1:].T).max() == pytest.approx(0.75, abs=TOLERANCE)
    assert corners[:, 0] == pytest.approx(np.full(len(corners), -2), abs=0.1)


def test_a_strand_is_its_whole_flight(tmp_path):
    blade = DOT | {"direction": [0, 1, 0], "draw": {"type": "strand", "seconds": 0.4}}
    animate(scene_of(emitters={"blade": blade}, forces=GRAVITY), 0.04, tmp_path / "a.usdc", FPS)
    time, points = np.linspace(0, 0.4, 5), Stage(tmp_path / "a.usdc", FPS).value("blade.points", 1)
    assert points[:, 1] == pytest.approx(5 * time - G * time**2 / 2, abs=1e-4)


@both
def test_names_stay_text_and_stay_apart(suffix, tmp_path):
    names = ["a b", "a_b", "a-b", "1", "étoile", "星", "月", '"}]', "../x", "camera", "Materials"]
    colliders = {name: CUBE | {"position": [2 * k, 0, 0]} for k, name in enumerate(names)}
    animate(scene_of(colliders=colliders), 0, path := tmp_path / f"a{suffix}", FPS)
    shapes = READERS[suffix](path, FPS).shapes(0)
    assert [shapes[name][..., 0].mean() for name in names] == pytest.approx(2 * np.arange(11))
    assert list(tmp_path.iterdir()) == [path]


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """A scene with each kind of part."""
    folder = tmp_path_factory.mktemp("everything")
    model, picture = (
        textured.write_model(folder / "m.obj", [[0, 255], [255, 255]]),
        str(folder / "picture.png"),
    )
    draws = [
        *({"type": kind} for kind in ("sprite", "sphere", "mesh", "strand", "bird", "sand")),
        {"type": "image", "file": picture, "frames": [2, 2]},
        {"type": "mesh", "file": model, "align": "normal"},
    ]
    emitters = {f"e{k}": {"rate": 40, "spread": 90, "draw": draw} for k, draw in enumerate(draws)}
    bodies = BODIES | {
        "model": {"type": "mesh", "file": model, "position": [0, 9, 0]},
        "rope": {"type": "rope", "links": 20, "position": [-9, 0, 0]},
        "coil": {"type": "rope", "links": 2, "draw": {"type": "springs", "coils": True}},
        "ball": {
            "type": "balloon",
            "position": [0, 0, 9],
            "draw": {"type": "surface", "pattern": "segments"},
        },
    }
    return scene_of(
        RATE, emitters=emitters, bodies=bodies, forces=GRAVITY, colliders={"d": DOOR | {"glow": 4}}
    )


def test_usds_own_validators_find_nothing(everything, tmp_path):
    animate(everything, 0.12, tmp_path / "a.usdc", FPS)
    # Those that look shaders up need definitions which usd-core does not come with.
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    context = UsdValidation.ValidationContext(
        [v for v in validators if "Sdr" not in v.GetMetadata().name]
    )
    stage = Usd.Stage.Open(str(tmp_path / "a.usdc"))
    assert [error.GetMessage() for error in context.Validate(stage)] == []


def test_a_glb_has_each_kind_of_part(everything, tmp_path):
    animate(everything, 0.12, tmp_path / "a.glb", FPS)
    expected = {*everything.emitters, *everything.bodies, "d"}
    assert Gltf(tmp_path / "a.glb", FPS).shapes(3).keys() >= expected


@pytest.mark.thorough
@pytest.mark.parametrize("seconds", [0, SECONDS])
def test_the_khronos_validator_finds_nothing(seconds, everything, tmp_path):
    animate(everything, seconds, tmp_path / "a.glb", FPS)
    assert khronos_issues(tmp_path / "a.glb") == []
