"""What a CSV's header says of its columns."""

import numpy as np
import pytest

from sandbox import SandboxError, formfinding

ENDS = [[0, 5, 9, 1, 5.5, 9], [1, 5.5, 9, 2, 7, 8]]
ROWS = "0,5,9,1,5.5,9\n1,5.5,9,2,7,8\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        return formfinding.read(tmp_path / "a.csv")

    return read


def lines_of(net):
    return sorted(sorted(line) for line in net.nodes[net.edges].tolist())


@pytest.mark.parametrize(
    "header",
    [
        "source_x,source_y,source_z,target_x,target_y,target_z",
        "X1,Y1,Z1,X2,Y2,Z2",
        "fromX,fromY,fromZ,toX,toY,toZ",
        "Anfang X [m],Anfang Y [m],Anfang Z [m],Ende X [m],Ende Y [m],Ende Z [m]",
        "VONX,VONY,VONZ,NACHX,NACHY,NACHZ",
        "ENTRYXPOS,ENTRYYPOS,ENTRYZPOS,EXITXPOS,EXITYPOS,EXITZPOS",
        "xs,ys,zs,xe,ye,ze",
        "x,y,z,x.1,y.1,z.1",
        "x1,y1,elev1,x2,y2,elev2",
        "Easting A,Northing A,Height A,Easting B,Northing B,Height B",
    ],
)
def test_columns_go_by_their_headings_in_any_order(read, header):
    table = [[*header.split(","), "", "LAYER", "INDEX"]]
    table += [[*map(str, ends), str(k), "#roof {1}", "3"] for k, ends in enumerate(ENDS)]
    random = np.random.default_rng(0)
    for order in [np.roll(range(9), 2), *(random.permutation(9) for _ in range(8))]:
        net = read("\n".join(",".join(row[k] for k in order) for row in table))
        assert lines_of(net) == np.reshape(ENDS, (2, 2, 3)).tolist()
        assert list(net.layers) == ["#roof {1}"]


@pytest.mark.parametrize(
    "text",
    [
        "#,x1,y1,z1,x2,y2,z2\n1,0,5,9,1,5.5,9\n2,1,5.5,9,2,7,8",
        "id,x1,y1,z1,x2,y2,z2\n#1,0,5,9,1,5.5,9\n#2,1,5.5,9,2,7,8",
        "e1,n1,h1,e2,n2,h2\n" + ROWS,
        "Lines of the new roof\n" + ROWS.replace(",", " "),
        "V1,V2,V3,V4,V5,V6\n" + ROWS,
        "Start,,,End,,\nx,y,z,x,y,z\nm,m,m,m,m,m\n" + ROWS,
        "0,1,2,3,4,5\n" + ROWS,
        ",0,1,2,3,4,5\n0,0,5,9,1,5.5,9\n1,1,5.5,9,2,7,8",
    ],
)
def test_other_headers(read, text):
    assert lines_of(read(text)) == np.reshape(ENDS, (2, 2, 3)).tolist()


@pytest.mark.parametrize(
    "header",
    ["e1,e2,n1,n2,h1,h2", "id,x1,y1,z1,x2,y2", "x1,x2,x3,y1,y2,y3", "x1,x2,y1,y2,z1,length"],
)
def test_a_header_that_leaves_the_order_open_is_named(read, header):
    with pytest.raises(SandboxError, match="line 1: .*" + '", "'.join(header.split(","))):
        read(f"{header}\n{ROWS}")


@pytest.mark.parametrize(
    "header", ["x,y,z,dx,dy,dz", "X1,Y1,Z1,DELTAX,DELTAY,DELTAZ", "x,y,z,Δx,Δy,Δz"]
)
def test_offsets_are_not_taken_for_an_end(read, header):
    with pytest.raises(SandboxError, match=r"line 1: .*a point and a vector"):
        read(f"{header}\n{ROWS}")


@pytest.mark.parametrize("header", ["x,y,z,vx,vy,vz", "sx,sy,sz,dx,dy,dz", "a,b,c,d,e,f"])
def test_headings_that_may_not_be_two_ends_are_named_in_a_note(read, header):
    net = read(f"{header}\n{ROWS}")
    assert lines_of(net) == np.reshape(ENDS, (2, 2, 3)).tolist()
    assert '", "'.join(header.split(",")) in net.notes[-1]


def test_row_numbers_with_no_heading_do_not_shift_the_columns(read):
    with pytest.raises(SandboxError, match="line 2"):
        read("x1,y1,z1,x2,y2,z2,layer\n1,0,5,9,1,5.5,9,roof")


def test_a_plan_says_that_it_left_numbers_unread(read):
    assert read("x1,y1,t1,x2,y2,t2\n" + ROWS).notes[-1].endswith("none is named z: 2")


def test_a_row_that_is_put_aside_is_reported(read):
    net = read("#9,9,9,8,8,8\n" + ROWS)
    assert (len(net.edges), net.notes[-1]) == (2, "rows that start with # skipped: 1")
