import numpy as np
import pytest

from sandbox.geometry.obj import read_surface
from tests.others import OTHERS_FILES, needs_others_files

ELL = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n"


@pytest.mark.parametrize(
    "face", ["f 1 2 3 4 5 6", "f 6/1/1 5//2 4/3 \\\n 3 2 1 # reversed", "f -6 -5 -4 -3 -2 -1"]
)
def test_a_concave_face_covers_only_its_outline(tmp_path, face):
    (tmp_path / "a.obj").write_text(ELL + face)
    assert np.linalg.norm(read_surface(tmp_path / "a.obj").area_vectors(), axis=1).sum() == 3


@pytest.mark.parametrize("last", ["f 1 2 7", "f 0 1 2", "f 1 2", "f 1 2 x", "v 1 2", "v 1 nan 2"])
def test_a_broken_line_is_named(tmp_path, last):
    (tmp_path / "a.obj").write_text(ELL + last)
    with pytest.raises(ValueError, match="line 7"):
        read_surface(tmp_path / "a.obj")


@needs_others_files
@pytest.mark.parametrize(
    ("name", "triangles"),
    [
        ("compas/mesh.obj", 563),
        ("compas/hypar.obj", 128),
        ("jax_fdm/barrel.obj", 800),
        ("assimp/box_UTF16BE.obj", 12),
        ("assimp/box_without_lineending.obj", 12),
        ("assimp/multiple_spaces.obj", 1),
        ("trimesh/negative_indices.obj", 12),
        ("tinyobjloader/cube-vertexcol.obj", 12),
    ],
)
def test_files_from_other_programs(name, triangles):
    assert len(read_surface(OTHERS_FILES / name).triangles) == triangles


def test_a_face_of_very_many_corners_has_its_area(tmp_path):
    corners = np.exp(2j * np.pi * np.arange(20_000) / 20_000)
    rows = [f"v {z.real} {z.imag} 0" for z in corners]
    (tmp_path / "a.obj").write_text("\n".join([*rows, "f " + " ".join(map(str, range(1, 20_001)))]))
    assert read_surface(tmp_path / "a.obj").area_vectors()[:, 2].sum() == pytest.approx(np.pi)
