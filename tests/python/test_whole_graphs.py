from collections import Counter

import networkx as nx
import numpy as np
import pytest

import warpwalk

METHODS = ["wl", "anonymous-walks", "anonymous-learned", "virtual-node", "sum", "mean"]


def two_kinds(count, first_seed=0):
    seeds = range(first_seed, first_seed + count)
    return [
        nx.barabasi_albert_graph(15, 1, seed)
        if seed % 2
        else nx.watts_strogatz_graph(15, 4, 0.3, seed)
        for seed in seeds
    ]


def renumbered(graph):
    copy = nx.Graph()
    copy.add_nodes_from(np.random.default_rng(0).permutation(list(graph)))
    copy.add_edges_from(graph.edges)
    return copy


@pytest.mark.parametrize("method", METHODS)
def test_unseen_graphs_land_in_the_same_space(tmp_path, method):
    odd = [
        nx.Graph(),
        nx.empty_graph(1),
        nx.empty_graph(3),
        nx.MultiGraph([(0, 1), (0, 1), (2, 3), (3, 3)]),
    ]
    old = warpwalk.graphs(
        two_kinds(40) + odd, method=method, seed=1, checkpoint=tmp_path / "model"
    ).vectors
    assert len(old) == 44
    new = warpwalk.graphs(two_kinds(20, 100) + two_kinds(2), model=tmp_path / "model").vectors
    np.testing.assert_array_equal(new[20:], old[:2])
    nearest = np.linalg.norm(new[:20, None] - old[:40], axis=2).argmin(1)
    assert list(nearest % 2) == [0, 1] * 10


@pytest.mark.parametrize("method", ["wl", "anonymous-walks"])
def test_neither_numbering_nor_order_matters(method):
    graphs = two_kinds(150)
    options = {"method": method} | ({} if method == "wl" else {"anonymous_length": 5})
    moved = warpwalk.graphs([renumbered(graph) for graph in reversed(graphs)], **options)
    np.testing.assert_array_equal(moved.vectors[::-1], warpwalk.graphs(graphs, **options).vectors)


def plain_distribution(graph, length):
    walks = {(node,): 1 / len(graph) for node in graph}
    for _ in range(length - 1):
        walks = {
            (*walk, step): chance / len(graph[walk[-1]])
            for walk, chance in walks.items()
            for step in graph[walk[-1]]
        }
    patterns = Counter()
    for walk, chance in walks.items():
        patterns[tuple(map(list(dict.fromkeys(walk)).index, walk))] += chance
    return patterns


def test_anonymous_walks():
    lengths = [
        warpwalk.graphs(
            [nx.path_graph(2)], method="anonymous-walks", anonymous_length=n
        ).vectors.size
        for n in range(3, 8)
    ]
    assert lengths == [2, 5, 15, 52, 203]
    graph = nx.lollipop_graph(7, 3)
    expected = [chance for _, chance in sorted(plain_distribution(graph, 5).items())]
    exact = warpwalk.graphs([graph], method="anonymous-walks", anonymous_length=5, error=0.01)
    np.testing.assert_allclose(exact.vectors[0], expected, rtol=1e-6)
    sampled = warpwalk.graphs(
        [graph], method="anonymous-walks", anonymous_length=5, error=0.2, seed=1
    )
    assert (exact.stats["sampled_graphs"], sampled.stats["sampled_graphs"]) == (0, 1)
    assert np.abs(sampled.vectors[0] - expected).sum() < 0.2


def test_the_kernel_counts_common_subtrees():
    graphs = two_kinds(6)
    counts = []
    for graph in graphs:
        nx.set_node_attributes(graph, {node: node % 2 for node in graph}, "kind")
        colours = dict(graph.nodes(data="kind"))
        counts.append(Counter())
        for _ in range(4):
            counts[-1].update(colours.values())
            colours = {
                node: (colours[node], tuple(sorted(colours[other] for other in graph[node])))
                for node in graph
            }
    expected = [[sum(a[colour] * b[colour] for colour in a) for b in counts] for a in counts]
    np.testing.assert_array_equal(warpwalk.wl_kernel(graphs, node_label="kind"), expected)


def write_tu(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in (
        {"A": "1, 3\n3, 1\n2, 4\n4, 5\n", "graph_indicator": "1\n2\n1\n2\n2\n"} | files
    ).items():
        (folder / f"X_{name}.txt").write_text(text)
    return folder


def test_every_kind_of_collection_reads_alike(tmp_path):
    expected = warpwalk.wl_kernel([nx.path_graph(2), nx.path_graph(3)])
    (tmp_path / "table.csv").write_text("target,Graph,source\nb,one,a\nb,two,a\nc,two,b\n")
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "one.txt").write_text("a b\n")
    nx.write_graphml(nx.path_graph(3), tmp_path / "files" / "two.graphml")
    for source in (write_tu(tmp_path / "tu"), tmp_path / "table.csv", tmp_path / "files"):
        np.testing.assert_array_equal(warpwalk.wl_kernel(source), expected)
    (tmp_path / "whole.txt").write_text("a b\nb c\nc d\n")
    (tmp_path / "sets.txt").write_text("one a b\ntwo b c d\n")
    np.testing.assert_array_equal(
        warpwalk.wl_kernel(tmp_path / "whole.txt", subgraphs=tmp_path / "sets.txt"), expected
    )
    assert not np.array_equal(
        warpwalk.wl_kernel(write_tu(tmp_path / "tu", edge_labels="0\n0\n0\n1\n")), expected
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"A": "1, 3\n1, 2\n"}, "X_A.txt:2: the edge joins graphs 1 and 2"),
        ({"node_labels": "0\n0\n"}, "X_node_labels.txt:3"),
        ({"graph_labels": "0\n1\n1\n"}, "X_graph_labels.txt:3"),
        ({"A": "1, 9\n"}, "X_A.txt:1"),
    ],
)
def test_a_broken_tu_folder_is_refused(tmp_path, files, words):
    with pytest.raises(ValueError, match=words):
        warpwalk.graphs(write_tu(tmp_path, **files))


@pytest.mark.parametrize("method", ["sum", "mean", "virtual-node"])
def test_subgraphs_keep_their_nodes_identities(tmp_path, method):
    nx.write_edgelist(nx.planted_partition_graph(2, 40, 0.3, 0.01, seed=1), tmp_path / "g.txt")
    (tmp_path / "sets.txt").write_text(
        "".join(
            f"s{first} {' '.join(map(str, range(first, first + 10)))}\n"
            for first in range(0, 80, 10)
        )
    )
    found = warpwalk.graphs(
        tmp_path / "g.txt", subgraphs=tmp_path / "sets.txt", method=method, dimensions=8, seed=1
    )
    assert {name for name, _ in found.most_similar("s0", 3)} == {"s10", "s20", "s30"}
