import json
import resource

import gensim
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import scipy.sparse


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.txt -o v.txt", "missing.txt"),
        ("g.txt -o v.txt --dimensions 1025", "--dimensions"),
        ("g.txt -o v.txt --num-walks -1", "--num-walks"),
        ("g.txt -o v.txt --p 0", "--p"),
        ("g.txt -o v.txt --q nan", "--q"),
        ("g.txt -o v.txt --device tpu", "--device"),
        ("g.txt -o v.txt --directed --undirected", "contradict"),
        ("g.txt -o v.txt --extend", "--extend"),
        ("g.txt -o v.txt --resume", "--checkpoint"),
        ("g.txt -o v.txt --walks g.txt --p 2", "--p"),
        ("g.txt -o none/v.txt", "none/v.txt"),
        ("g.txt -o v.txt --stats none/s.json", "none/s.json"),
        ("g.txt -o ./g.txt", "also reads"),
    ],
)
def test_bad_input_exits_2_and_keeps_the_old_output(
    warpwalk, tmp_path, arguments, words
):
    (tmp_path / "v.txt").write_text("old")
    errors = warpwalk(f"train {arguments}", status=2)
    assert words in errors
    assert "tokens/s" not in errors
    assert (tmp_path / "v.txt").read_text() == "old"


def test_cuda_never_falls_back(warpwalk):
    assert "--device cuda:99" in warpwalk(
        "train g.txt -o v.txt --device cuda:99", status=1
    )


def test_a_full_disk_keeps_the_old_files(warpwalk, tmp_path):
    warpwalk("train g.txt -o v.txt --checkpoint model --num-walks 1")
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    for extra in ("", "--checkpoint model"):
        assert "cannot write" in warpwalk(
            f"train g.txt -o v.txt {extra}", 1, preexec_fn=fill_disk
        )
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_stats_and_other_tools_options(warpwalk):
    stats = json.loads(
        warpwalk(
            "train --input g.txt --output v.emb --workers 1 --iter 2 --random_state 7 --mode SparseOTF"
            " --delimiter space --num-walks 3 --walk-length 010 --q 0.5 --stats -"
        )
    )
    assert (stats["seed"], stats["tokens"], stats["settings"]["q"]) == (
        7,
        600 * 2 * 3 * 10,
        0.5,
    )
    assert stats["loss"] > 0
    assert {"read", "train", "write", "total"} <= stats["seconds"].keys()


def test_each_output_loads_in_its_tool(warpwalk, tmp_path):
    names = ["007", "7", "nan", "日本", "a,b", '"q']
    (tmp_path / "n.txt").write_text("".join(f"{name}\thub\n" for name in names))
    names.insert(1, "hub")
    for file in ("v.txt", "v.bin", "v.npy", "v.npz", "v.safetensors", "v.csv", "v.tsv"):
        warpwalk(
            f"train n.txt --no-header -o {file} --deterministic --seed 1 --dimensions 5"
        )
    expected = np.load(tmp_path / "v.npy")
    loaded = [((tmp_path / "v.names.txt").read_text().splitlines(), expected)]
    for file in ("v.txt", "v.bin"):
        keyed = gensim.models.KeyedVectors.load_word2vec_format(
            tmp_path / file, binary=file == "v.bin"
        )
        loaded.append((keyed.index_to_key, keyed.vectors))
    archive = np.load(tmp_path / "v.npz")
    loaded.append((archive["IDs"], archive["data"]))
    frame = pd.read_csv(tmp_path / "v.csv", dtype={"name": str}, keep_default_na=False)
    loaded.append((frame["name"], frame.iloc[:, 1:]))
    loaded.append(
        (
            (tmp_path / "v.metadata.tsv").read_text().splitlines(),
            np.loadtxt(tmp_path / "v.tsv"),
        )
    )
    tensors = safetensors.numpy.load_file(tmp_path / "v.safetensors")
    pieces = np.split(tensors["names.bytes"], tensors["names.ends"][:-1])
    loaded.append(([bytes(piece).decode() for piece in pieces], tensors["vectors"]))
    for found_names, values in loaded:
        assert list(found_names) == names
        np.testing.assert_array_equal(np.asarray(values, np.float32), expected)


@pytest.mark.parametrize(
    ("file", "write"),
    [
        ("g.edges", nx.write_edgelist),
        ("g.edges.gz", nx.write_weighted_edgelist),
        ("g.graphml", nx.write_graphml),
        ("g.gml", nx.write_gml),
        ("g.net", nx.write_pajek),
        ("g.csv", lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path)),
        (
            "g.npz",
            lambda graph, path: scipy.sparse.save_npz(
                path, nx.to_scipy_sparse_array(graph)
            ),
        ),
        (
            "c.npz",
            lambda graph, path: scipy.sparse.save_npz(
                path, nx.to_scipy_sparse_array(graph).tocoo()
            ),
        ),
    ],
)
def test_what_networkx_writes(warpwalk, tmp_path, file, write):
    graph = nx.les_miserables_graph()
    write(graph, tmp_path / file)
    facts = json.loads(warpwalk(f"info {file} --json"))
    assert (facts["nodes"], facts["edges"], facts["directed"]) == (
        len(graph),
        graph.size(),
        False,
    )
    assert facts["total_weight"] == graph.size("weight")


def test_pipes(warpwalk):
    walks = warpwalk("walk - -o - --directed --num-walks 1", stdin="a b\nb c\n")
    assert sorted(walks.splitlines()) == ["a b c", "b c", "c"]
    assert warpwalk("train --walks - -o - --dimensions 2", stdin=walks).startswith(
        "3 2\n"
    )
