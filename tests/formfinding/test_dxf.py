"""Code pages and blocks."""

import ezdxf
import numpy as np
import pytest

from sandbox import SandboxError, formfinding


def with_layer(path, name, code_page="ANSI_1252", form="asc", version="R2000"):
    """`name` is in bytes, which are put in after ezdxf has written the file."""
    document = ezdxf.new(version)
    document.modelspace().add_line((0, 0), (1, 0), {"layer": "LAYERNAME"})
    document.modelspace().add_point((0, 0), {"layer": "LAYERNAME"})
    document.saveas(path, fmt=form)
    data = path.read_bytes().replace(b"LAYERNAME", name)
    path.write_bytes(data.replace(b"ANSI_1252", code_page.encode()))
    return path


@pytest.mark.parametrize("form", ["asc", "bin"])
@pytest.mark.parametrize(
    ("code_page", "codec", "name"),
    [
        ("ANSI_1251", "cp1251", "Опоры"),
        ("ansi_1250", "cp1250", "Łuk"),
        ("ANSI_1252", "cp1252", "Träger"),
        ("ANSI_932", "cp932", "表ソ"),
        ("ANSI_936", "gbk", "支座"),
        *(("ANSI_936", "gbk", name) for name in "墙图模"),  # These bytes are valid UTF-8 too.
        ("ANSI_1251", "cp1251", "\u041d\u0456"),
        ("ANSI_1361", "johab", "지점"),
        ("DOS866", "cp866", "Опоры"),
        ("dos850", "cp850", "Stütze"),
        ("ISO8859-7", "iso8859-7", "δοκός"),
        ("MACINTOSH", "mac-roman", "Façade"),
        ("BIG5", "big5", "支座"),
    ],
)
def test_a_layer_is_in_the_headers_code_page(tmp_path, form, code_page, codec, name):
    path = with_layer(tmp_path / "a.dxf", name.encode(codec), code_page, form)
    assert list(formfinding.read(path).layers) == [name]


@pytest.mark.parametrize(
    ("version", "code_page"),
    [("R12", "ANSI_1252"), ("R2000", "ANSI_1252"), ("R2000", ""), ("R2018", "ANSI_1251")],
)
def test_utf8_is_read_in_a_new_file_or_under_the_default_code_page(tmp_path, version, code_page):
    path = with_layer(tmp_path / "a.dxf", "Опоры".encode(), code_page, version=version)
    assert list(formfinding.read(path).layers) == ["Опоры"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_header(tmp_path, encoding):
    path = with_layer(tmp_path / "a.dxf", "Опоры".encode(), "ANSI_1251")
    path.write_text(path.read_text("utf-8"), encoding)
    assert list(formfinding.read(path).layers) == ["Опоры"]


@pytest.mark.parametrize(("codec", "count"), [("cp1251", 0), ("utf-8", 1)])
def test_a_name_that_may_be_utf8_under_another_code_page_has_a_note(tmp_path, codec, count):
    net = formfinding.read(with_layer(tmp_path / "a.dxf", "Опоры".encode(codec), "ANSI_1251"))
    assert sum("may be UTF-8" in note for note in net.notes) == count


@pytest.mark.parametrize("form", ["asc", "bin"])
@pytest.mark.parametrize(
    ("written", "name"),
    [
        (rb"\U+0416\U+00e91234", "Жé1234"),
        (rb"\U+D83D\U+DE42\U+0001f642", "🙂🙂"),
        (rb"\M+182A0", "あ"),
    ],
)
def test_escapes(tmp_path, form, written, name):
    assert list(formfinding.read(with_layer(tmp_path / "a.dxf", written, form=form)).layers) == [
        name
    ]


def test_a_layer_is_one_in_any_letter_case(tmp_path):
    document = ezdxf.new()
    for x, layer in enumerate(["Cable", "CABLE"]):
        document.modelspace().add_line((x, 0), (x + 1, 0), {"layer": layer})
    document.saveas(tmp_path / "a.dxf")
    assert formfinding.read(tmp_path / "a.dxf").edge_layers.tolist() == ["Cable", "Cable"]


def with_array(path, rows, columns, corners=((0, 0), (1, 0))):
    document = ezdxf.new()
    document.blocks.new("part").add_lwpolyline(corners)
    insert = document.modelspace().add_blockref("part", (0, 0)).grid((2, 2), (3, 2))
    insert.dxf.unprotected_set("row_count", rows)
    insert.dxf.unprotected_set("column_count", columns)
    document.saveas(path)
    return path


@pytest.mark.parametrize(("rows", "columns"), [(3, 0), (0, 3), (0, 0), (-1, 2), (200, 200)])
def test_an_array_has_at_least_one_row_and_one_column(tmp_path, rows, columns):
    net = formfinding.read(with_array(tmp_path / "a.dxf", rows, columns))
    starts = [[2 * c, 3 * r, 0] for r in range(max(rows, 1)) for c in range(max(columns, 1))]
    assert net.nodes[net.edges[:, 0]].tolist() == starts


def test_an_array_of_too_many_points_is_refused(tmp_path):
    path = with_array(tmp_path / "a.dxf", 900, 900, [(x, x % 2) for x in range(100)])
    with pytest.raises(SandboxError, match="30,000,000 points"):
        formfinding.read(path)


def test_nested_arrays_land_where_ezdxf_explodes_them(tmp_path):
    document = ezdxf.new()
    inner, outer = document.blocks.new("inner", (1, 2, 3)), document.blocks.new("outer", (0, 1, 0))
    inner.add_line((0, 0, 0), (1, 0.5, 0.25))
    inner.add_line((0, 0, 1), (1, 0.5, 2), {"layer": "own"})
    inner.add_3dface([(5, 0, 0), (6, 0, 0), (6, 1, 1)])
    inner.add_point((0, 0, 0))
    inner.add_circle((0, 0), 1)
    mirrored = {"rotation": 30, "xscale": -2, "yscale": 3, "extrusion": (1, 1, 0)}
    outer.add_blockref("inner", (4, 5, 6), mirrored).grid((2, 3), (17, 19))
    outer.add_blockref("inner", (0, 0, 90))
    tilted = {"rotation": 70, "extrusion": (0, 1, 1), "layer": "roof"}
    for x in (0, 1000):
        document.modelspace().add_blockref("outer", (x, 0, 1), tilted)
    document.modelspace()[0].grid((2, 1), (300, 0))
    document.saveas(tmp_path / "a.dxf")

    def lines(entities, matrix):
        for entity in entities:
            if entity.dxftype() == "INSERT":
                for each in entity.multi_insert():
                    yield from lines(each.block(), each.matrix44() * matrix)
            elif entity.dxftype() == "LINE":
                yield [matrix.transform(end).xyz for end in (entity.dxf.start, entity.dxf.end)]

    expected = np.array(list(lines(document.modelspace(), ezdxf.math.Matrix44())))
    net = formfinding.read(tmp_path / "a.dxf")
    assert net.nodes[net.edges[:42]] == pytest.approx(expected)
    assert net.edge_layers[:42].tolist() == ["roof", "own"] * 21
    assert (len(net.faces), len(net.marked)) == (21, 21)
    assert "CIRCLE entities skipped: 21" in net.notes
