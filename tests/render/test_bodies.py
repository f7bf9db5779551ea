import numpy as np
import pytest
from PIL import Image

from tests.worlds import run, world_of

FRONT = {"position": [0, 0, 4], "target": [0, 0, 0], "fov": 53.13}  # 45 pixels a metre
UPRIGHT = {"type": "cloth", "rotation": [90, 0, 0], "resolution": [11, 11]}


def facing(**tables):
    return world_of(camera=FRONT, **tables)


def test_an_image_is_the_right_way_up(picture_of, tmp_path):
    quarters = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]])
    Image.fromarray(quarters.repeat(8, 0).repeat(8, 1)).save(file := tmp_path / "quarters.png")
    picture = picture_of(
        facing(bodies={"a": UPRIGHT | {"draw": {"type": "surface", "image": str(file)}}})
    )
    np.testing.assert_allclose(picture[68:113:44, 138:183:44, :3], quarters, atol=12)


def test_the_surface_opens_where_it_is_cut(picture_of):
    world = facing(bodies={"a": UPRIGHT})
    assert picture_of(world, transparent=True)[88, 162, 3] == 255
    world.cut("a", np.flatnonzero((world.bodies["a"].springs == 60).any(axis=1)))
    assert picture_of(world, transparent=True)[88, [162, 190], 3].tolist() == [0, 255]


@pytest.mark.parametrize("draw", ["tubes", "springs"])
def test_a_tube_has_its_thickness(picture_of, draw):
    rod = {"type": "rope", "links": 1, "draw": {"type": draw, "thickness": 0.4}}
    assert picture_of(facing(bodies={"a": rod}), transparent=True)[
        :, 160, 3
    ].sum() / 255 == pytest.approx(18, abs=1)


def test_tension_is_red_and_compression_blue(picture_of):
    chain = {"positions": [[-2, 0, 0], [0, 0, 0], [2, 0, 0]], "springs": [[0, 1], [1, 2]]}
    look = {"type": "springs", "thickness": 0.2}
    picture = picture_of(
        facing(bodies={"a": {"type": "points", "rest_length": [1, 3], "draw": look, **chain}})
    )
    assert picture[90, [115, 205], :3].argmax(axis=1).tolist() == [0, 2]


def test_a_trail_is_as_long_as_its_seconds(picture_of):
    world = facing(
        bodies={
            "a": {
                "type": "points",
                "position": [-3, 0, 0],
                "velocity": [2, 0, 0],
                "trail": {"seconds": 1},
            }
        }
    )
    run(world, 2)
    lit = np.flatnonzero(picture_of(world, transparent=True)[..., 3].max(axis=0))
    assert (lit[0], lit[-1]) == pytest.approx((160 - 45, 160 + 45), abs=5)


@pytest.mark.parametrize(("align", "side"), [("left", 1), ("right", -1)])
def test_a_label_lies_to_one_side_of_its_position(picture_of, align, side):
    label = {"type": "label", "text": "Größe", "size": 0.5, "align": align}
    rows, columns = np.nonzero(picture_of(facing(marks={"a": label}))[..., 0] > 128)
    assert len(rows) > 60
    assert ((columns - 160) * side).min() >= 0
    assert abs(rows - 90).max() < 12
