import warnings
from itertools import permutations

import pytest

from sandbox.geometry.edge_list import read_edge_list

TRIANGLE = {"A-B", "B-C", "A-C"}
ROWS = "A,B\nB,C\nC,A\n"
NUMBERED = "0,A,B\n1,B,C\n2,C,A\n"


@pytest.fixture
def edges(tmp_path):
    """The edges of a file, which must have one note that matches `note`, or else none."""

    def edges(text, encoding="utf-8", note=None):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        with warnings.catch_warnings(record=True, action="always") as caught:
            names, pairs, notes = read_edge_list(tmp_path / "a.csv")
        assert notes == tuple(str(each.message) for each in caught)
        assert [note in each for each in notes] == [True] if note else not notes, notes
        assert len(names) == len(set(pairs.ravel()))
        return {"-".join(sorted(names[end] for end in pair)) for pair in pairs}

    return edges


@pytest.mark.parametrize(
    "ends",
    [
        "source target",
        "FROM To",
        "Parent Child",
        "node_1 node_2",
        "SourceId TargetId",
        "from_city to_city",
        "CITYFROM CITYTO",
        "u v",
        "gene1 gene2",
    ],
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
        "Exported,2024-01-02,Ann\n\nSource,Target\n" + ROWS,
        "source,target\nA,B\nsource,target\nB,C\nC,A",
        'source,target\n# "D is gone\n#note: see above, or below, please\n' + ROWS,
        "# nodes, edges\n" + ROWS,
        "# source -> target\nA B 1\nB C 1\nC A 1",
        "source,target,from,to\nA,B,1,2\nB,C,1,3\nC,A,2,4",
        "id,year,from,to\n1,2,A,B\n1,3,B,C\n2,4,C,A",
        "from,to,start_date,end_date\nA,B,1,2\nB,C,1,3\nC,A,2,4",
        "type,from_city,to_city\nroad,A,B\nroad,B,C\nrail,C,A",
        "airline,source airport,destination airport\nKL,A,B\nKL,B,C\nAF,C,A",
        "head,relation,tail\nA,is,B\nB,has,C\nC,is,A",
        "A,B,start,stop\nB,C,x,y\nC,A,x,y",
        ",Graph,2024\n" + ROWS,
        "Roads,,2024\nBy,,Ann\n" + ROWS,
        "Places,,,Values\ntype,from_city,to_city,km\nroad,A,B,1\nroad,B,C,2\nrail,C,A,3",
        "from,to,source\nA,B,book\nB,C,book\nC,A,web",
        "weight,person,friend\n" + NUMBERED,
    ],
)
def test_tables_as_programs_save_them(edges, text):
    assert edges(text) == TRIANGLE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('source,target\n"#python",B\nB,C', {"#python-B", "B-C"}),
        ("source,target\n#python,B\n#rust,B", {"#python-B", "#rust-B"}),
        ("#python,B\nC,#python", {"#python-B", "#python-C"}),
        ("#a,#b\n#b,#c", {"#a-#b", "#b-#c"}),
        ("1,2\n100,101\n101,102", {"1-2", "100-101", "101-102"}),
        ("u,v\n1,2\n2,3", {"1-2", "2-3"}),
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
        (",who,whom,why\n0,A,B,x", 'which two of "", "who", "whom", "why"'),
        ("source,weight\nA,1\nB,2", 'which two of "source", "weight"'),
        ("id,name,parent_id\n2,Ann,1\n3,Bob,1", "which two of"),
        ("id,source,target\n1,Smith, J,B", "line 2: it has more cells than the header"),
        ('A,"B\nB,C\nC,A', "quote"),
        ("source,target\n", "no row"),
    ],
)
def test_an_open_meaning_is_an_error_that_names_the_columns(edges, text, message):
    with pytest.raises(ValueError, match=message):
        edges(text)


@pytest.mark.parametrize(
    "first", ["NY,LA", "u,v", "i,j", "left,right", "Eltern,Kind", "0,1", "user1,user2"]
)
def test_a_first_row_that_could_be_a_header_is_an_edge_with_a_note(edges, first):
    note = 'a.csv: line 1: "{}", "{}" may be a header'.format(*first.split(","))
    assert edges(f"{first}\n{ROWS}", note=note) == TRIANGLE | {"-".join(sorted(first.split(",")))}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("A B\n#comment here\nB C", 2),
        ("A,B\n#todo, check this\nB,C", 2),
        ("#python,B\nA,B\nB,C", 1),
        ("A,B\nB,C\n#A,C\n#C,D", 3),
        ("source target weight\nA B 1\n#python B 2\nB C 1", 3),
        *(
            (f"source,target\nA,B\n{name},B\nB,C", 3)
            for name in (
                "#python",
                "#a:b",
                "#machine learning rocks",
                "# of cases",
                "##x",
                "#",
                "% up",
            )
        ),
    ],
)
def test_a_comment_that_could_be_an_edge_is_skipped_with_a_note(edges, text, line):
    assert edges(text, note=f'line {line}: "{text.splitlines()[line - 1][0]}') == {"A-B", "B-C"}


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("1,10,5\n2,10,3\n3,5,4", {"1-10", "10-2", "3-5"}, "may start with a row number"),
        ("from,to\n" + NUMBERED, {"0-A", "1-B", "2-C"}, "may start with a row number"),
        ("source,target,target\nA,B,C", {"A-B"}, 'taken to be "source", "target"'),
        ("node1,node2,start,end\nA,B,1,2", {"A-B"}, 'taken to be "node1", "node2"'),
        ("start,end,source,target\n1,2,A,B", {"A-B"}, 'taken to be "source", "target"'),
        ("from_id,from_name,to_id,to_name\n1,A,2,B", {"1-2"}, 'taken to be "from_id", "to_id"'),
        ("airline,flight,from,to\nKL,7,A,B", {"A-B"}, 'taken to be "from", "to"'),
        ("A,B,start,end\nB,C,x,y", {"A-B", "B-C"}, "may be a header"),
        ("parent,child\nchild,toy", {"child-parent", "child-toy"}, "may be a header"),
        ("Exported,today\nsource,target\n" + ROWS, TRIANGLE, "skipped as a title"),
        ("Ann,Bob\nAnn,BOB", {"Ann-Bob", "Ann-BOB"}, '"Bob", "BOB" differ only'),
    ],
)
def test_a_doubtful_reading_has_a_note(edges, text, expected, note):
    assert edges(text, note=note) == expected


def test_the_command_line_prints_a_note_as_one_line(command, tmp_path):
    (tmp_path / "a.csv").write_text("source,target\nA,B\n#python,B\n")
    (tmp_path / "a.toml").write_text('[bodies.a]\ntype = "graph"\nfile = "a.csv"\n')
    status, _, errors = command("check", "a.toml")
    (line,) = errors.splitlines()
    assert status == 0
    assert line.startswith('warning: a.csv: line 3: "#python", "B" is skipped as a comment')


@pytest.mark.parametrize("name", ["Δx", "aΩ", "Ü", "\xd7"])
def test_a_short_utf8_file_is_not_taken_for_windows_1252(edges, name):
    assert edges(f"source,target\n{name},B\nB,C\n") == {f"B-{name}", "B-C"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_encoding(edges, encoding):
    text = "source,target\r\nZürich,Besançon\r\nBesançon,Œuilly\r\n"
    assert edges(text, encoding) == {"Besançon-Zürich", "Besançon-Œuilly"}
