"""A table in memory gives what its file gives, and both give what NetworkX says is there."""

import warnings
from collections import namedtuple

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import warpwalk

pytestmark = pytest.mark.filterwarnings("ignore::warpwalk.InputWarning")


def edges_of(graph, folder):
    graph.save(folder / "saved.tsv")
    rows = [
        line.split("\t")
        for line in (folder / "saved.tsv").read_text().splitlines()
        if line[0] != "#"
    ]
    return {frozenset(row[:2]): float(row[2]) if row[2:] else 1 for row in rows}


def expected(graph):
    return {
        frozenset(map(str, edge[:2])): edge[2] for edge in graph.edges(data="weight", default=1)
    }


def random_graph(nodes, name=lambda node: node):
    graph = nx.gnm_random_graph(nodes, 3 * nodes, seed=nodes)
    for a, b, data in graph.edges(data=True):
        data["weight"] = 1 + (a * b) % 7 / 2
    return nx.relabel_nodes(graph, name)


@pytest.mark.parametrize("nodes", [8, 400])
@pytest.mark.parametrize("name", [lambda node: node, lambda node: f"gene {node}"])
@pytest.mark.parametrize(
    "tabulate",
    [
        nx.to_pandas_edgelist,
        nx.to_pandas_adjacency,
        lambda graph: pd.DataFrame(graph.edges(data="weight")),
    ],
)
@pytest.mark.parametrize("style", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}])
def test_a_frame_and_its_file_hold_the_graph(tmp_path, nodes, name, tabulate, style):
    graph = random_graph(nodes, name)
    frame = tabulate(graph)
    frame.to_csv(tmp_path / "t.csv", **style)
    for source in (frame, tmp_path / "t.csv"):
        assert edges_of(warpwalk.read_graph(source), tmp_path) == expected(graph)


@pytest.mark.parametrize(
    "convert",
    [
        nx.to_numpy_array,
        lambda graph: graph.edges(data=True),
        lambda graph: graph.edges(data="weight"),
        lambda graph: list(graph.edges(data=True)),
        lambda graph: nx.MultiGraph(graph).edges(keys=True, data=True),
        lambda graph: nx.to_pandas_edgelist(graph).to_dict("records"),
        lambda graph: nx.to_pandas_edgelist(graph).set_index(["source", "target"])["weight"],
        lambda graph: [
            ("weight", "to", "from"),
            *((w, b, a) for a, b, w in graph.edges(data="weight")),
        ],
        lambda graph: [
            namedtuple("Edge", "weight dst src")(w, b, a) for a, b, w in graph.edges(data="weight")
        ],
        lambda graph: pl.DataFrame(list(graph.edges(data="weight")), orient="row"),
    ],
)
def test_other_forms_hold_the_graph(tmp_path, convert):
    graph = random_graph(12)
    assert edges_of(warpwalk.read_graph(convert(graph)), tmp_path) == expected(graph)


@pytest.mark.parametrize("write", [nx.write_gexf, nx.write_graphml, nx.write_gml])
def test_documents_hold_the_graph(tmp_path, write):
    graph = random_graph(12, lambda node: f"café <{node}>")
    write(graph, tmp_path / "g")
    assert edges_of(warpwalk.read_graph(tmp_path / "g"), tmp_path) == expected(graph)


def test_pecanpys_dense_matrix_holds_the_graph(tmp_path):
    graph = random_graph(12, lambda node: f"n{node}")
    np.savez(tmp_path / "g.npz", IDs=list(graph), data=nx.to_numpy_array(graph))
    assert edges_of(warpwalk.read_graph(tmp_path / "g.npz"), tmp_path) == expected(graph)


def test_views_keep_direction_and_a_key_is_no_weight():
    graph = nx.MultiDiGraph([(1, 2), (1, 2), (2, 3)])
    for view in (graph.edges, graph.edges(), graph.in_edges()):
        info = warpwalk.read_graph(view).info()
        assert (info["directed"], info["weighted"]) == (True, False)
    assert warpwalk.read_graph(graph, count_repeats=True).info()["total_weight"] == 3


@pytest.mark.parametrize(
    ("columns", "advice"),
    [
        (
            {"when": [1.5, 2.5], "sender": [1, 2], "receiver": [2, 3]},
            'source="sender", target="receiver"',
        ),
        ({"drug": [1, 2], "disease": [2, 3]}, "bipartite=False"),
        ({"from": [1, 2], "to": [2, 3], "weight": [None, 1]}, "missing_weight=1"),
    ],
)
def test_a_frame_and_its_file_get_advice_in_keywords_that_works(tmp_path, columns, advice):
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (frame, tmp_path / "t.csv", tmp_path / "t.parquet"):
        with pytest.raises(ValueError, match=advice):
            warpwalk.read_graph(source)
        graph = warpwalk.read_graph(source, **eval(f"dict({advice})"))
        assert list(map(str, graph.names)) == ["1", "2", "3"]


def test_a_list_of_triples_is_questioned_as_its_file_is():
    rows = [("a", "b", "likes"), ("b", "c", "likes")]
    with pytest.raises(ValueError, match='head="1", relation="3", tail="2"'):
        warpwalk.transe(rows)
    assert warpwalk.transe(rows, relation=3, epochs=0).relations.names == ["likes"]


def test_what_was_decided_is_told():
    frame = pd.DataFrame({"userId": [1, 2], "movieId": [5, 5], "rating": [3, 4]})
    with pytest.warns(warpwalk.InputWarning, match='weight="rating"') as caught:
        graph = warpwalk.read_graph(frame)
    assert caught[0].filename == __file__
    assert 'source "userId", target "movieId"' in graph.info()["decisions"][0]
    assert 'bipartite; source "userId"' in repr(graph)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert warpwalk.read_graph(frame, weight="rating").info()["total_weight"] == 7
