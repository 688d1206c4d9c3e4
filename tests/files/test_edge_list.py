import csv
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import GraphWarning, as_graph, read_edges, read_graph


@pytest.fixture
def read(tmp_path):
    def edges_in(content, name="edges.csv", **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_graph(tmp_path / name, **settings).edges().values.tolist()

    return edges_in


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\nfig,plum,0.5\nplum,kiwi,2\n",
        "fig,plum,0.5\nplum,kiwi,2",
        "fig\tplum\t0.5\nplum\tkiwi\t2\n",
        "  fig   plum 0.5\nplum\tkiwi  2  \n",
        "\ufeffSource,TARGET,Weight\r\nfig,plum,0.5\r\nplum,kiwi,2\r\n",
        "source;target;weight\nfig;plum;0,5\n;;\nplum;kiwi;2\n",
        "sep=;\nfrom;to;weight\nfig;plum;0,5\nplum;kiwi;2\n",
        "# a comment\n\nfig, plum, 0.5\n\n% another\nplum , kiwi , 2\n\n",
        "Fruit network\n\nsource,target,weight\nfig,plum,0.5\nplum,kiwi,2\n",
        "Fruit network,,\nsource,target,weight\nfig,plum,0.5\nplum,kiwi,2\n",
        'weight,note,to,from\n0.5,"a, b",plum,fig\n2,,kiwi,plum\n',
        "source,target,weight,\nfig,plum,0.5,\nplum,kiwi,2,\n",
        "source\ttarget\tweight\r\nfig\tplum\t0,5\r\nplum\tkiwi\t2\r\n".encode("utf-16"),
        "source,target,weight\rfig,plum,0.5\rplum,kiwi,2\r",
        ",one,other,weight\n0,fig,plum,0.5\n1,plum,kiwi,2\n",
        "ID,Date,Person A,Person B,Weight\n7,2024-01-02,fig,plum,0.5\n8,2024-01-03,plum,kiwi,2\n",
        "Made by Ann, 2024\n\n,source,target,weight\n,fig,plum,.5\n,plum,kiwi,2\n",
        "Obst\nvon;nach;weight\nfig;plum;0,5\nplum;kiwi;2\n",
        "source,target,weight\nfig,plum,0.5\nsource,target,weight\nplum,kiwi,2\n",
        'source,target,weight,note\nfig,plum,0.5,"two\nlines"\nplum,kiwi,2,\n',
        "fig plum 0.5 2024-01-02\nplum kiwi 2 2024-01-03\n",
        "# FromNodeId\tToNodeId\nfig\tplum\t5e-1\nplum\tkiwi\t2\n",
    ],
)
def test_ways_of_writing_one_graph(read, text):
    assert read(text) == [["fig", "plum", 0.5], ["plum", "kiwi", 2]]


def test_names_stay_text(read):
    with pytest.warns(GraphWarning, match="'NA' is kept among the names"):
        edges = read("source,target\n007,07\nNA,C#\nnull,1e3\n")
    assert [edge[:2] for edge in edges] == [["007", "07"], ["NA", "C#"], ["null", "1e3"]]


def test_settings(read):
    assert read("1 2\n2 1\n", directed=True) == [["1", "2", 1], ["2", "1", 1]]
    assert read("1 2\n2 1\n", count_repeats=True) == [["1", "2", 2]]
    assert read("1 2 5\n", weight=False) == [["1", "2", 1]]
    assert read("u,v,n\na,b,4\n", source="v", target="u", weight="N") == [["b", "a", 4]]
    assert read(gzip.compress(b"1 2\n"), "edges.txt.gz") == [["1", "2", 1]]
    assert read("é,b\n".encode("cp1252"), encoding="cp1252") == [["é", "b", 1]]
    assert read("#a,b\n", comment="") == [["#a", "b", 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("source,target\n", "no edges"),
        ("source,target\na,b\nc,\n", "line 3 lacks a node name"),
        ("source,target,weight\na,b,1\n\nb,c,-1\n", "line 4 has the weight '-1'"),
        ("source,target,weight\na,b,heavy\n", "line 2 has the weight 'heavy'"),
        ("person,friend\nann,bo\nbo,cy\n", "header=True or header=False"),
        ("1 2 1700000000\n2 3 1700000100\n", "weight=2 or weight=False"),
        ("source,target,km\na,b,3\n", "weight='km' or weight=False"),
        ("1 2 2019\n2 3 2021\n", "weight=2 or weight=False"),
        ("1 2 45310\n2 3 45290\n", "weight=2 or weight=False"),
        ("".join(f"{k} {k + 1} {20 * k}\n" for k in range(12)), "weight=2 or weight=False"),
        ("node1,node2\nnode3,node4\n", "header=True or header=False"),
        ("0,1\nann,bo\nbo,cy\n", "header=True or header=False"),
        ("Fruit\nfig,plum\nplum,fig\n", r"line 1 \(Fruit\) is not an edge.*skip=1"),
        ("ann,likes,bo\nbo,knows,cy\ncy,likes,ann\n", "source=0 and target=2"),
        ("user_id,item_id\n1,2\n2,1\n", "'2' is under both.*sides=True"),
        ("source,target\na,#N/A\n", "line 2 lacks a node name, and has '#N/A'"),
        ('source,target,weight\na,b,2\nb,c,"1,250"\n', "line 3 has 1,250.*decimal="),
        ("source;target;weight\na;b;1.250\nb;c;30\n", "line 2 has 1.250.*decimal="),
        ("source;target;weight\na;b;1,5\nb;c;2.5\n", "line 2 has the weight '1,5'"),
        ("source,target,weight\na,b,nan\n", "line 2 has the weight 'nan'"),
        ("source,target,weight\na,b,1_0\n", "line 2 has the weight '1_0'"),
        ('source,target,note\na,b,"x\nb,c,y\nc,d,z"\n', "line 2 opens a quotation mark"),
        ('source,target,note\na,b,"two\nlines"\nb,,\n', "line 4 lacks a node name"),
        ("source,target\n" + "a,b\n" * 300 + "a,b,c\n", "line 302 has 3 cells"),
        ("source,target\na,b\nb,c,d\n", "line 3 has more cells than the header"),
        ("My graph\n1 2 0.5\n2 3 4\n", "line 2 has more cells than the header.*skip=1"),
        ("source,target\na,b\n# 1 Fan,b\n", "line 3 .* could be a comment or a row"),
        ("source,target,type\na,b,Directed\nb,c,Undirected\n", "directed=True or"),
        (
            "match,home,away\n" + "".join(f"{k},{k % 4},{k % 3}\n" for k in range(12)),
            "source='home'",
        ),
        pytest.param("x" * 200_000, "field larger than", id="no table"),
        (gzip.compress(b"1 2\n", mtime=0), "not text in Unicode"),
        ('source,target\n"a,b\nc,d\n', "line 2 opens a quotation mark"),
        ("é,b\n".encode("cp1252"), "encoding="),
        ("1 2\n#3 4\n", "could be a comment or a name"),
    ],
)
def test_a_bad_or_ambiguous_file_is_explained(read, content, message):
    with pytest.raises(ValueError, match=f"edges.csv: .*{message}"):
        read(content)


NAME = st.text("ab1 ,;\"'é李#", min_size=1, max_size=6).map(lambda name: f"n{name}".strip())


@given(st.sets(st.tuples(NAME, NAME), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path, arcs, separator):
    with (tmp_path / "edges.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("source", "target"), *sorted(arcs)])
    edges = read_graph(tmp_path / "edges.csv", directed=True).edges()
    assert set(zip(edges.source, edges.target, strict=True)) == arcs


@pytest.mark.parametrize(
    ("cells", "settings", "weights"),
    [
        (["1.234,5", "2"], {}, [1234.5, 2]),
        (["1,234.5", "2,000"], {}, [1234.5, 2000]),
        (["0,125", "1,250"], {}, [0.125, 1.25]),
        (["1 234,5", ""], {}, [1234.5, 1]),
        (["1.000.000", "2.500"], {}, [1e6, 2500]),
        (["1,250", "3"], {"decimal": ","}, [1.25, 3]),
        (["1,250", "3"], {"decimal": "."}, [1250, 3]),
    ],
)
def test_numbers_as_countries_write_them(read, cells, settings, weights):
    edges = read("source;target;weight\na;b;{}\nb;c;{}\n".format(*cells), **settings)
    assert [edge[2] for edge in edges] == weights


@pytest.mark.parametrize("heading", ["timestamp", "Year", "created_at"])
def test_a_column_of_times_is_no_weight(read, heading):
    assert read(f"source,target,{heading}\na,b,3\n") == [["a", "b", 1]]


def test_names_with_spaces_and_in_any_script(read):
    edges = read('from;to\n"Lee; Ann";Иван Петров\n李 明;محمد\n')
    assert [edge[:2] for edge in edges] == [["Lee; Ann", "Иван Петров"], ["李 明", "محمد"]]


def test_skip_and_header_settle_an_unknown_title(read):
    text = "Friends, 2024\nwho,whom\nann,bo\n"
    assert (
        read(text, skip=1, header=True)
        == read(text, source="who", target="whom")
        == [["ann", "bo", 1]]
    )


def test_users_and_items_with_the_same_numbers_are_kept_apart(tmp_path):
    (tmp_path / "r.csv").write_text("userId,movieId,rating\n1,1,5\n1,2,3\n2,1,4\n")
    graph = read_graph(tmp_path / "r.csv", sides=("user", "film"), weight="rating")
    assert graph.sides.to_dict() == {
        "user:1": "user",
        "film:1": "film",
        "film:2": "film",
        "user:2": "user",
    }
    assert graph.edges().weight.tolist() == [5, 3, 4]
    assert read_graph(tmp_path / "r.csv", sides=True, weight=False).nodes[1] == "movieId:1"
    assert read_graph(tmp_path / "r.csv", sides=False, weight=False).n_nodes == 2


def test_the_summary_counts_what_was_merged(tmp_path):
    (tmp_path / "e.csv").write_text("a,b,1\nb,a,1\na,b,2\nc,d,1\nc,c,1\nd,e,0\n")
    assert read_edges(tmp_path / "e.csv").summary() == (
        "5 nodes and 3 edges (undirected, weighted) from 6 rows: "
        "2 merged rows, 3 components, 1 zero weight, 1 self-loop, 1 isolated node"
    )


def test_times_are_numbers_or_dates_and_day_and_month_are_never_guessed(tmp_path):
    path = tmp_path / "e.csv"
    path.write_text("source,target,iso,local,n\na,b,2024-02-01,01/02/2024,7\n")
    day = pd.Timestamp("2024-02-01", tz="UTC")
    assert read_edges(path, time="iso", weight=False).times[0] == day
    assert read_edges(path, time="local", time_format="%d/%m/%Y", weight=False).times[0] == day
    assert read_edges(path, time="n").to_frame().values.tolist() == [["a", "b", 7]]
    with pytest.raises(ValueError, match="line 2 has the time '01/02/2024'.*time_format"):
        read_edges(path, time="local", weight=False)


def test_a_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "edges.XLSX"
    rows = [
        ["Fruit"],
        [],
        [None, "From", "To", "Weight"],
        [None, "007", 7, 0.5],
        [None, 7.0, "李\n明", None],
    ]
    for row in rows:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path)
    assert read_graph(path).edges().values.tolist() == [["007", "7", 0.5], ["7", "李 明", 1]]
    book.create_sheet("More").append(["a", "#REF!"])
    book.save(path)
    with pytest.raises(ValueError, match="sheet='Sheet'"):
        read_graph(path)
    with pytest.raises(ValueError, match="line 1 lacks a node name"):
        read_graph(path, sheet="more")
    path.write_text("a,b")
    with pytest.raises(ValueError, match="not a whole .xlsx"):
        read_graph(path)


@given(st.lists(st.floats(0.001, 1e5), min_size=1, max_size=6), st.sampled_from(".,"))
def test_weights_come_back_exactly(read, weights, mark):
    rows = [f"a{k};b{k};{weight:.17e}".replace(".", mark) for k, weight in enumerate(weights)]
    edges = read("\n".join(["source;target;weight", *rows]))
    np.testing.assert_array_equal([edge[2] for edge in edges], weights)


def test_names_that_look_the_same_are_one_node_and_case_twins_are_mentioned(read):
    assert read("source,target\nZoe\u0308 A,b\nb,Zo\u00eb\u00a0A\n") == [["Zoe\u0308 A", "b", 1]]
    with pytest.warns(GraphWarning, match="letter case.*'Ann', 'ann'"):
        assert len(read("source,target\nAnn,b\nb,ann\n")) == 2


def test_a_date_is_not_taken_for_a_missing_end(read):
    with pytest.raises(ValueError, match="two columns of names"):
        read("target,weight,date\na,1,2024-01-31\n")


def test_headings_decide_the_ends_and_their_direction(read):
    assert read("order_id,customer,product\no1,ann,tea\no2,bo,tea\n")[0] == ["ann", "tea", 1]
    assert read("cited,citing\nold,new\n", directed=True) == [["new", "old", 1]]
    assert read("# source,target,year\na,b,5\n") == [["a", "b", 1]]
    assert len(read("Source,Target,Type\na,b,Directed\nb,a,Directed\n")) == 2


def test_a_position_counts_empty_columns(read):
    assert [edge[2] for edge in read("a,b,,5,1\nb,c,,7,2\n", weight=3)] == [5, 7]


def test_ids_that_became_floats_are_mentioned(read):
    with pytest.warns(GraphWarning, match="'2.0', '2'"):
        read("1,2.0\n2,3.0\n")


@pytest.mark.parametrize("length", [7, 8, 9, 15, 16, 17, 60])
def test_long_names_late_in_a_file_are_neither_cut_nor_confused(read, length):
    first, second = ("é" * (length // 2) + "n" * (length % 2) + last for last in "xy")
    edges = read("source,target\n" + "a,b\n" * 300 + f"{first},{second}\n")
    assert edges == [["a", "b", 1], [first, second, 1]]


ARCS = {"u": ["fig", "plum", "fig"], "v": ["plum", "kiwi", "kiwi"]}


@pytest.mark.parametrize(
    "columns",
    [
        {"cited": ARCS["v"], "citing": ARCS["u"]},
        {"Recipient": ARCS["v"], "Sender": ARCS["u"]},
        {"id": [1, 2, 3], **ARCS},
        {"Unnamed: 0": [0, 1, 2], **ARCS},
        {"posted": pd.date_range("2020", periods=3), **ARCS},
        {"kind": ["x", "x", "y"], "node1": ARCS["u"], "node2": ARCS["v"]},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_a_frame_has_the_ends_that_its_file_has(read, columns):
    frame, expected = (
        pd.DataFrame(columns),
        [["fig", "plum", 1], ["fig", "kiwi", 1], ["plum", "kiwi", 1]],
    )
    assert as_graph(frame, directed=True).edges().values.tolist() == expected
    assert read(frame.to_csv(index=False), directed=True, header=True) == expected


@pytest.mark.parametrize(
    ("columns", "guess"),
    [
        ({"kind": ["x", "x", "y"], **ARCS}, "source='u' and target='v'"),
        (
            {"id": ["b", "c", "d"], "parent": ["a", "b", "c"], "note": ["x", "y", "x"]},
            "source='id' and target='parent'",
        ),
    ],
    ids=["kind first", "list of parents"],
)
def test_a_frame_and_its_file_ask_about_the_same_doubt(read, columns, guess):
    frame = pd.DataFrame(columns)
    for attempt in lambda: as_graph(frame), lambda: read(frame.to_csv(index=False), header=True):
        with pytest.raises(ValueError, match=guess):
            attempt()
