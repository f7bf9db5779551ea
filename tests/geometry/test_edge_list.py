from itertools import permutations

import pytest

from sandbox.geometry.edge_list import read_edge_list

TRIANGLE = {"A-B", "B-C", "A-C"}
ROWS = "A,B\nB,C\nC,A\n"
NUMBERED = "0,A,B\n1,B,C\n2,C,A\n"


@pytest.fixture
def edges(tmp_path):
    def edges(text, encoding="utf-8"):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        names, pairs = read_edge_list(tmp_path / "a.csv")
        assert len(names) == len(set(pairs.ravel()))
        return {"-".join(sorted(names[end] for end in pair)) for pair in pairs}

    return edges


@pytest.mark.parametrize(
    "ends", ["source target", "FROM To", "Parent Child", "node_1 node_2", "SourceId TargetId"]
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_columns_go_by_their_headings_in_any_order(edges, ends, delimiter):
    table = [["", *ends.split(), "weight"], *(f"{row},1".split(",") for row in NUMBERED.split())]
    for order in permutations(range(4)):
        text = "\n".join(delimiter.join(row[k] for k in order) for row in table)
        assert edges(text) == TRIANGLE, text


@pytest.mark.parametrize(
    "text",
    [
        "parent,child\n" + ROWS,
        "#,source,target\n" + NUMBERED,
        ",0,1\n" + NUMBERED,
        '"","from","to"\n' + NUMBERED,
        "# weight,target,source\n" + NUMBERED,
        "#source,target\n" + ROWS,
        "# Nodes: 3\n# FromNodeId\tToNodeId\n" + ROWS.replace(",", "\t"),
        "% sym unweighted\n" + ROWS.replace(",", " "),
        "Exported,2024-01-02\nBy,Ann\n\nSource,Target\n" + ROWS,
        "source,target\nA,B\nsource,target\nB,C\nC,A",
        'source,target\n# A,D is "gone\n#note: see above, please\n' + ROWS,
        "start,end,source,target\n1,2,A,B\n1,3,B,C\n2,4,C,A",
        "from,to,source\nA,B,book\nB,C,book\nC,A,web",
        "weight,person,friend\n" + NUMBERED,
    ],
)
def test_tables_as_programs_save_them(edges, text):
    assert edges(text) == TRIANGLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("source,target\n#python,B\nB,C", {"#python-B", "B-C"}),
        ("#python,B\nB,C", {"#python-B", "B-C"}),
        ("#a,#b\n#b,#c", {"#a-#b", "#b-#c"}),
        ("parent,child\nchild,toy", {"child-parent", "child-toy"}),
        ("a,b\nc,d\ne,f", {"a-b", "c-d", "e-f"}),
        ("a,start\nstart,end\nend,a", {"a-start", "end-start", "a-end"}),
        ("1,2,0.5\n2,3,0.5\n3,1,2", {"1-2", "2-3", "1-3"}),
        ("hub,spoke\n1,2\n2,3", {"1-2", "2-3"}),
        ("source,target\nAndr\xe9,Bob\nAndre\u0301,Cy", {"Andr\xe9-Bob", "Andr\xe9-Cy"}),
    ],
)
def test_nodes_are_told_from_headers_and_comments(edges, text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,target\nA,B,C", 'line 1: which two of "source", "target", "target"'),
        (",who,whom,why\n0,A,B,x", 'which two of "", "who", "whom", "why"'),
        ("source,weight\nA,1\nB,2", 'which two of "source", "weight"'),
        ("id,name,parent_id\n2,Ann,1\n3,Bob,1", "which two of"),
        ("Eltern,Kind\n" + ROWS, '"Eltern", "Kind" may be a header or an edge'),
        ("0,1\n" + ROWS, "may be a header"),
        (NUMBERED, "line 1: .* may start with a row number"),
        ("from,to\n" + NUMBERED, "line 2: .* may start with a row number"),
        (ROWS + "#A,C", "line 4: .* may be a comment or an edge"),
        ("id,source,target\n1,Smith, J,B", "line 2: it has more cells than the header"),
        ('A,"B\nB,C\nC,A', "quote"),
        ("source,target\n", "no row"),
    ],
)
def test_an_open_meaning_is_an_error_that_names_the_columns(edges, text, message):
    with pytest.raises(ValueError, match=message):
        edges(text)


def test_a_first_edge_that_could_be_a_header_is_kept_with_a_warning(edges):
    with pytest.warns(UserWarning, match='"Ann", "Bob" may be a header'):
        assert edges("Ann,Bob\nCarl,Dora\nDora,Emil") == {"Ann-Bob", "Carl-Dora", "Dora-Emil"}


def test_names_that_differ_in_case_are_two_nodes_with_a_warning(edges):
    with pytest.warns(UserWarning, match='"Bob", "BOB" differ only'):
        assert edges("Ann,Bob\nAnn,BOB") == {"Ann-Bob", "Ann-BOB"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_encoding(edges, encoding):
    text = "source,target\r\nZürich,Besançon\r\nBesançon,Œuilly\r\n"
    assert edges(text, encoding) == {"Besançon-Zürich", "Besançon-Œuilly"}
