"""A table means the same as a file, as a DataFrame and on the command line."""

import io
import shlex

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest

from refimpl import GraphWarning, as_graph, evaluation, read_graph
from refimpl.cli import main
from refimpl.cli.messages import as_options
from refimpl.files import AmbiguousInputError
from tests.graphs import spelt


@pytest.fixture
def save(tmp_path):
    def file_of(text, name="edges.csv"):
        (tmp_path / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return file_of


def both_readers(save, text):
    """Return two functions of settings: one reads the text as a file, and one as a DataFrame."""
    frame = pd.read_csv(save(text))
    if frame.columns[0] == "Unnamed: 0":
        frame = pd.read_csv(save(text), index_col=0)
    return (
        lambda **settings: read_graph(save(text), header=True, **settings),
        lambda **settings: as_graph(frame, **settings),
    )


ONE_READING = {
    "protein1,protein2,source / A,B,BioGRID": "A-B",
    "target,gene_a,gene_b / liver,A,B": "A-B",
    "employee,company,from,to / ann,acme,2020-01-01,2021-06-30": "acme-ann",
    "from,to,employee,company / 1/2/20,3/4/21,ann,acme": "acme-ann",
    ":START_ID,role,:END_ID / p1,lead,m1": "m1-p1",
    ":END_ID(Film),:TYPE,weight:float,name:START_ID(Person) / m1,IN,2,p1": "m1-p1:2",
    "note,to_city,from_city / late,Rome,Oslo": "Oslo-Rome",
    "source,target,source_name,target_name / 1,2,fig,plum": "1-2",
    "person,friend,note / ann,bo,old / bo,cy,new": "ann-bo bo-cy",
    "source,target,weight / a,b,5 / b,a,5 / b,c,3 / c,b,3 / c,d,6": "a-b:5 b-c:3 c-d:6",
    "source,target,weight / a,b,5 / b,a,4 / c,d,6": "a-b:9 c-d:6",
    "Source,Target,Type / a,b,Directed / b,a,Directed": "a>b b>a",
    "source,target,directed / a,b,True": "a>b",
    "source,target,type / a,b,friend / b,c,colleague": "a-b b-c",
    "home,away / 1,2 / 2,3": "1-2 2-3",
    ",A,B,C / A,0,1,0 / B,1,0,2 / C,0,2,0": "A-B B-C:2",
    ",C,B,A / A,,1, / B,3,, / C,,,": "A>B B>C:3",
    "name,1,2,3 / 1,0,1,0 / 2,1,0,1 / 3,0,1,0": "1-2 2-3",
    ",ANN,BO / Ann,0,1 / Bo,1,0": "Ann-Bo",
    "A,B,C / 0,1,0 / 1,0,1 / 0,1,0": "A-B B-C",
    ",tea,jam,egg / ann,2,0,0 / bo,0,0,5": "ann-tea:2 bo-egg:5",
    "woman,E1,E2 / ann,1,0 / bo,1,1 / cy,0,1": "E1-ann E1-bo E2-bo E2-cy",
}


@pytest.mark.parametrize("text", ONE_READING)
def test_a_table_with_one_reading(save, text):
    for read in both_readers(save, text):
        assert spelt(read()) == ONE_READING[text]


# Each table, with every answer that its question must offer and the graph that the answer gives.
QUESTIONS = {
    "user_id,item_id / 1,2 / 2,1": [
        ({"sides": True}, "item_id:1-user_id:2 item_id:2-user_id:1"),
        ({"sides": False}, "1-2"),
    ],
    "author_id,paper_id / 1,1 / 2,1": [
        ({"sides": True}, "author_id:1-paper_id:1 author_id:2-paper_id:1"),
        ({"sides": False}, "1-1 1-2"),
    ],
    "node1,node2,fusion,score,effect / a,b,0,7,-1 / b,c,2,8,1": [
        ({"weight": "fusion"}, "b-c:2"),
        ({"weight": "score"}, "a-b:7 b-c:8"),
        ({"weight": False}, "a-b b-c"),
    ],
    "Source,Target,Type / fig,plum,Orienté": [
        ({"directed": True}, "fig>plum"),
        ({"directed": False}, "fig-plum"),
    ],
    "actor,role,movie / ann,lead,Up": [
        ({"source": "actor", "target": "role"}, "ann-lead"),
        ({"source": "actor", "target": "movie"}, "Up-ann"),
        ({"source": "role", "target": "movie"}, "Up-lead"),
    ],
    "gene1,gene2,source,target / A,B,BioGRID,liver": [
        ({"source": "gene1", "target": "gene2"}, "A-B"),
        ({"source": "source", "target": "target"}, "BioGRID-liver"),
    ],
    ",b,c,d / a,1,0,0 / b,0,1,1": [
        ({"sides": True}, "column:b-row:a column:c-row:b column:d-row:b"),
        ({"sides": False}, "a>b b>c b>d"),
    ],
}


@pytest.mark.parametrize("text", QUESTIONS)
def test_a_question_offers_every_reading_and_each_answer_works(save, text):
    for read in both_readers(save, text):
        with pytest.raises(AmbiguousInputError) as question:
            read()
        offered = [(answer, spelt(read(**answer))) for answer in question.value.answers]
        assert offered == QUESTIONS[text]


@pytest.mark.parametrize("text", QUESTIONS)
def test_each_answer_works_as_the_command_line_spells_it(save, text, capsys):
    command = ["predict", str(save(text)), "--header", "--method", "preferential_attachment"]
    assert main(command) == 1
    error = capsys.readouterr().err
    for answer, edges in QUESTIONS[text]:
        assert as_options(answer) in error
        assert main([*command, *shlex.split(as_options(answer))]) == 0
        assert f" and {len(edges.split())} edge" in capsys.readouterr().err


def test_the_command_line_says_which_columns_it_took(save, capsys):
    path = save("note,protein1,protein2,weight / x,A,B,2 / y,B,C,3")
    assert main(["predict", str(path), "--method", "adamic_adar"]) == 0
    taken = "'protein1' as source, 'protein2' as target, 'weight' as weight; left out 'note'"
    assert taken in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("0,1,0 / 1,0,1 / 0,1,0", "0-1 1-2"),
        ("0 2.5 0 0 / 0 0 1 0 / 0 0 0 1 / 1 0 0 0", "0>1:2.5 1>2 2>3 3>0"),
        ("0,1,2 / 0,1,0 / 1,0,1 / 0,1,0", "0-1 1-2"),
        (";A;B;C / A;0;0,5;0 / B;0,5;0;1 / C;0;1;0", "A-B:0.5 B-C"),
        ("Who knows whom /  / ,A,B / A,0,1 / B,0,0", "A>B"),
        ('"A" "B" "C" / "A" 0 1 0 / "B" 1 0 1 / "C" 0 1 0', "A-B B-C"),
        ("0 1 5 / 1 2 3 / 2 0 1", "0-1:5 0-2 1-2:3"),
        ("% bip unweighted / 1 1 / 1 2 / 2 1", "left:1-right:1 left:1-right:2 left:2-right:1"),
        ("% asym unweighted / % 2 2 2 / 1 2 / 2 1", "1>2 2>1"),
        ("% sym unweighted / 1 2 / 2 1", "1-2"),
        ("# Directed graph: votes / # FromNodeId\tToNodeId / 1\t2", "1>2"),
        ("# Directed graph: authors / 1\t2 / 2\t1", "1-2"),
        ("fig plum {'weight': 8} / plum C# {}", "C#-plum fig-plum:8"),
        ("fig,plum,{'weight': np.float64(0.5), 'colour': 'red'}", "fig-plum:0.5"),
        ("Export, 2024 /  / user,film / ann,Up", "Up-ann"),
    ],
)
def test_files_that_need_no_setting(save, text, edges):
    assert spelt(read_graph(save(text))) == edges


@pytest.mark.parametrize(
    ("text", "answer", "edges"),
    [
        (
            "cat,dog / sun,moon / book,film / red,blue / blue,green",
            {"header": False},
            "blue-green blue-red book-film cat-dog moon-sun",
        ),
        ("book,film,3 / red,blue,2", {"header": False}, "blue-red:2 book-film:3"),
        ("0,5,6 / 1,6,7 / 2,5,7 / 3,7,8", {"source": 1, "target": 2}, "5-6 5-7 6-7 7-8"),
        ("1 2 3 / 2 3", {"format": "adjlist"}, "1-2 1-3 2-3"),
        (
            "0,2,0 / 1,0,0 / 0,0,3 / 0,1,0",
            {"matrix": True},
            "column:0-row:1 column:1-row:0:2 column:1-row:3 column:2-row:2:3",
        ),
        (",0,1 / 0,5,6 / 1,6,7", {"matrix": False}, "5-6 6-7"),
        (
            "drug,target,source / d1,t1,db / d2,t1,db",
            {"source": "drug", "target": "target"},
            "d1-t1 d2-t1",
        ),
        ("0,1 / 5,6 / 6,7 / 7,8", {"header": True}, "5-6 6-7 7-8"),
        ("0,1 / ann,bo", {"header": True}, "ann-bo"),
        (
            "employee,company,from,to / ann,acme,Jan 2020,May 2021",
            {"source": "employee", "target": "company"},
            "acme-ann",
        ),
    ],
)
def test_files_that_are_asked_about(save, text, answer, edges):
    with pytest.raises(AmbiguousInputError) as question:
        read_graph(save(text))
    assert answer in question.value.answers
    graph = read_graph(save(text), **answer)
    assert spelt(graph) == edges


def test_row_names_as_r_writes_them(save):
    path = save('"from" "to" / "1" "a" "b" / "2" "b" "c"')
    with pytest.raises(AmbiguousInputError, match="more cells than the header; set skip=1$"):
        read_graph(path)
    with pytest.raises(AmbiguousInputError, match="set source=1 and target=2"):
        read_graph(path, skip=1)
    assert spelt(read_graph(path, skip=1, source=1, target=2)) == "a-b b-c"


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_saved_index_is_never_taken_for_nodes(save, shuffled):
    edges = nx.to_pandas_edgelist(nx.karate_club_graph())[["source", "target"]]
    edges = edges.sample(frac=1, random_state=0) if shuffled else edges
    path = save(edges.to_csv(header=False))
    with pytest.raises(AmbiguousInputError):
        read_graph(path)
    assert spelt(read_graph(path, source=1, target=2)) == spelt(as_graph(edges))


def test_an_edge_like_the_header_is_kept(save):
    assert spelt(read_graph(save("0,1 / 0,1 / 0,2"), header=True)) == "0-1 0-2"
    assert spelt(read_graph(save("a,b / a,b / b,c"), header=True)) == "a-b b-c"


@pytest.mark.parametrize("header", ["user,item", "source,target", "employee,company"])
def test_columns_that_share_no_name_are_two_sides(save, header):
    rows = [f"u{k % 5},i{k % 7}" for k in range(25)]
    for read in both_readers(save, " / ".join([header, *rows])):
        assert read().sides[["u0", "i0"]].tolist() == header.split(",")
        assert read(sides=False).sides is None


def test_a_few_rows_are_two_sides_only_by_their_headings(save):
    assert read_graph(save("user,item / ann,tea")).sides.to_dict() == {"ann": "user", "tea": "item"}
    assert read_graph(save("source,target / hub,a / hub,b")).sides is None


def test_what_only_late_rows_show_is_not_missed(save):
    early = [f"a{k},a{k + 1}," for k in range(1200)]
    for read in both_readers(save, " / ".join(["source,target,count", *early, "a,b,7"])):
        with pytest.raises(AmbiguousInputError, match="weight='count'"):
            read()
    early = [f"{row}Undirected" for row in early]
    for read in both_readers(save, " / ".join(["source,target,type", *early, "a,b,Directed"])):
        with pytest.raises(AmbiguousInputError, match="both directed and undirected"):
            read()


def test_losing_most_rows_to_zero_weights_is_mentioned(save):
    path = save("#node1\tnode2\tfusion\tscore / a\tb\t0\t7 / b\tc\t0\t8 / c\td\t2\t9")
    with pytest.raises(AmbiguousInputError, match="'fusion': mostly 0.*weight='score'"):
        read_graph(path)
    with pytest.warns(GraphWarning, match="2 of the 3 rows have the weight 0"):
        read_graph(path, weight="fusion")


def test_frames_of_other_shapes():
    plays = pd.DataFrame({"user": [1, 1, 2], "song": [1, 2, 2], "weight": [3, 4, 5]})
    expected = "song:1-user:1:3 song:2-user:1:4 song:2-user:2:5"
    pivot = plays.pivot(index="user", columns="song", values="weight")
    for table in (
        plays,
        polars.DataFrame(plays.to_dict("list")),
        pivot,
        plays.set_index(["user", "song"]),
    ):
        with pytest.raises(AmbiguousInputError, match="sides=True"):
            as_graph(table)
        assert spelt(as_graph(table, sides=True)) == expected
    assert spelt(as_graph(pd.DataFrame([[7, 8, 2.5], [8, 9, 1]]))) == "7-8:2.5 8-9"
    assert spelt(as_graph(np.array([[7, 8], [8, 9], [9, 7]]), matrix=False)) == "7-8 7-9 8-9"
    assert spelt(as_graph(np.array([[0, 2]]), sides=("u", "i"))) == "i:1-u:0:2"


def test_a_split_by_time_reads_a_frame_as_as_graph_does():
    pairs = np.random.default_rng(0).integers(1, 21, (150, 2))
    frame = pd.DataFrame(pairs, columns=["user_id", "item_id"]).assign(time=range(150))
    with pytest.raises(AmbiguousInputError, match="sides=True"):
        evaluation.split_by_time(frame)
    split = evaluation.split_by_time(frame, sides=("user", "item"))
    assert split.train.sides.value_counts().to_dict() == {"user": 20, "item": 20}


def test_workbooks(tmp_path):
    def read(rows, **cells):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for place, value in cells.items():
            book.active[place] = value
        book.save(tmp_path / "edges.xlsx")
        return spelt(read_graph(tmp_path / "edges.xlsx"))

    assert read([[None, "A", "B"], ["A", 0, 2], ["B", 2, None]]) == "A-B:2"
    with pytest.raises(ValueError, match="cell C2 has a formula with no stored value"):
        read([["source", "target", "weight"], ["a", "b", "=1+2"]])
    with pytest.raises(ValueError, match="spans over 20,000,000 cells"):
        read([["a", "b"]], XFD1048576=1)


def test_redirected_output_holds_any_name(save, monkeypatch):
    printed = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr("sys.stdout", printed)
    path = save("source,target / Łukasz,b / b,c")
    assert main(["predict", str(path), "--method", "adamic_adar"]) == 0
    printed.flush()
    assert "Łukasz" in printed.buffer.getvalue().decode()
