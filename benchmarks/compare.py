"""Times warpwalk beside its peers, on the CPU, and prints a JSON line for each measurement.

The data folder holds blogcatalog/, com-dblp/, fb15k237/ and PROTEINS/. A peer that does not run is
reported. The warpwalk package must be on the path.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet
from harness import CPU, ROOT, THREADS, Bench, report, timed
from time_to_quality import quality

import warpwalk


def shape(bench: Bench, case: str, graph: object, program: str = "warpwalk", **given: Any) -> None:
    """Against gensim's training alone on the same walks, and against GRAPE on as many."""
    options = {"num_walks": 4, "threads": THREADS, "dimensions": 128} | given
    flags = {
        name: f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    }
    walking = [flag for name, flag in flags.items() if name != "dimensions"]
    bench.ask("walk", graph, "-o", "walks.txt", *walking, *CPU)
    ours = partial(
        bench.ours,
        "train",
        graph,
        "-o",
        "v.txt",
        "--no-refine",
        *flags.values(),
        *CPU,
        program=program,
    )
    before = ours()
    gensim = bench.peer("gensim", "walks.txt", "", options["dimensions"], options["threads"])
    between = ours()
    grape = bench.peer(
        "grape", graph, "v.npz", options["num_walks"], options["threads"], json.dumps(options)
    )
    seconds = float(np.median([before, between, ours()]))
    report(case, seconds, gensim, against="gensim", grape_ratio=grape and grape.seconds / seconds)


def shapes(bench: Bench) -> None:
    bench.ask("generate", "pa", "--nodes", 3000, "--edges", 30000, "-o", "pa.txt")
    bench.ask("generate", "pa", "--nodes", 300_000, "--edges", 1_000_000, "-o", "large.txt")
    random = np.random.default_rng(0)
    cells = np.arange(55 * 55).reshape(55, 55)
    across, down = (cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])
    np.savetxt(
        "grid.txt", np.vstack([np.dstack(way).reshape(-1, 2) for way in (across, down)]), "%d"
    )
    pairs = np.unique(random.integers(1500, size=(100_000, 2)), axis=0)
    np.savetxt("dense.txt", np.column_stack([pairs, random.integers(1, 9, len(pairs))]), "%d")
    np.savetxt("sides.txt", pairs, "user%d item%d")
    for dimensions in (16, 100, 512):
        shape(bench, f"{dimensions} dimensions", "pa.txt", dimensions=dimensions)
    shape(bench, "one thread", "pa.txt", threads=1)
    shape(bench, "AVX2", "pa.txt", "benchmarks/warpwalk_avx2")
    shape(bench, "walks of 5", "pa.txt", walk_length=5, num_walks=100)
    shape(bench, "walks of 200", "pa.txt", walk_length=200, num_walks=2)
    shape(bench, "p 4, q 0.25", "pa.txt", p=4, q=0.25)
    shape(bench, "p 0.25, q 4", "pa.txt", p=0.25, q=4)
    shape(bench, "grid", "grid.txt")
    shape(
        bench, "dense, weighted, directed", "dense.txt", num_walks=8, directed=True, weighted=True
    )
    shape(bench, "bipartite", "sides.txt")
    shape(bench, "large and sparse", "large.txt", num_walks=1, walk_length=20)
    bench.ask("generate", "er", "--nodes", 34, "--edges", 78, "-o", "tiny.txt")
    tiny = [bench.ours("train", "tiny.txt", "-o", "v.txt") for _ in range(9)]
    report("34 nodes", float(np.median(tiny)))


def interfaces(bench: Bench) -> None:
    """The defaults on blogcatalog through each interface, and in each mode. gensim only trains."""
    edges = bench.data / "blogcatalog/edges.txt"
    ours = partial(bench.ours, "train", edges, "-o", "v.txt", *CPU)
    bench.ask("walk", edges, "-o", "walks.txt", *CPU)
    before = ours()
    gensim = bench.peer("gensim", "walks.txt", "", 128, THREADS)
    report(
        "train",
        float(np.median([before, ours(), ours()])),
        gensim,
        against="gensim",
        cpp=bench.in_cpp("train", edges, "v.txt"),
        python=timed(lambda: warpwalk.node2vec(edges, device="cpu").save("v.txt")),
        avx2=ours(program="benchmarks/warpwalk_avx2"),
        fp16=ours("--precision", "fp16"),
        deterministic=ours("--deterministic"),
    )
    edges = bench.data / "com-dblp/edges.txt.gz"
    report(
        "train --fast",
        bench.ours("train", edges, "-o", "v.npy", "--fast", *CPU),
        cpp=bench.in_cpp("fast", edges, "v.npy"),
        python=timed(lambda: warpwalk.node2vec(edges, fast=True, device="cpu").save("v.npy")),
    )


def reading(bench: Bench) -> None:
    bench.ask("generate", "pa", "--nodes", 1_500_000, "--edges", 15_000_000, "-o", "numbers.txt")
    with open("numbers.txt", "rb") as numbers, open("names.txt", "wb") as names:
        numbers.readline()
        while piece := b"".join(numbers.readlines(1 << 24)):
            names.write(piece.replace(b" ", b"_account ").replace(b"\n", b"_account\n"))
    for file in ("numbers.txt", "names.txt"):
        report(
            f"reading {file}",
            bench.ours("info", file, "--json"),
            cpp=bench.in_cpp("read", file),
            python=timed(partial(warpwalk.read_graph, file)),
            peer=bench.peer("pandas", file),
            against="pandas and SciPy",
        )
    rows = np.random.default_rng(0).integers(1_000_000, size=(10_000_000, 2))
    table = pyarrow.table({"source": rows[:, 0], "target": rows[:, 1]})
    pyarrow.parquet.write_table(table, "g.parquet")
    warpwalk.read_graph(rows).save("g.txt")
    sources = {"text": "g.txt", "parquet": "g.parquet", "array": rows}
    trials = [[timed(partial(warpwalk.read_graph, x)) for x in sources.values()] for _ in range(5)]
    report("10 M edges in Python", **dict(zip(sources, np.median(trials, 0).tolist(), strict=True)))


def walks(bench: Bench) -> None:
    """From a file into memory; only the command writes them out."""
    bench.ask("generate", "pa", "--nodes", 50_000, "--edges", 500_000, "-o", "pa.txt")
    for p, q in ((1, 1), (0.25, 4), (4, 0.25)):
        report(
            f"walks, p {p}, q {q}",
            timed(partial(warpwalk.walks, "pa.txt", p=p, q=q, device="cpu")),
            bench.peer("grape_walks", "pa.txt", p, q),
            against="GRAPE",
            cpp=bench.in_cpp("walk", "pa.txt", p, q),
            command=bench.ours("walk", "pa.txt", "-o", "walks.txt", "--p", p, "--q", q, *CPU),
        )


def analysis(bench: Bench) -> None:
    np.save("random.npy", np.random.default_rng(0).standard_normal((60_000, 128), np.float32))
    report(
        "neighbors",
        bench.ours("neighbors", "random.npy", "--metric", "dot", "-o", "near.tsv", *CPU),
        bench.peer("faiss", "random.npy"),
        against="faiss",
        cpp=bench.in_cpp("neighbors", "random.npy"),
        python=timed(lambda: warpwalk.load("random.npy").neighbors(metric="dot", device="cpu")),
    )
    labels = bench.data / "blogcatalog/labels.txt"
    bench.ask("train", bench.data / "blogcatalog/edges.txt", "-o", "v.npz", *CPU)
    report(
        "evaluate nodes",
        bench.ours("evaluate", "nodes", "v.npz", labels, "--json"),
        bench.peer("liblinear", "v.npz", labels),
        against="scikit-learn's liblinear",
        cpp=bench.in_cpp("evaluate", "v.npz", labels),
        python=timed(lambda: warpwalk.evaluate_nodes("v.npz", labels)),
    )
    bench.ask("generate", "sbm", "--nodes", 100_000, "--edges", 1_000_000, "-o", "sbm.txt")
    report(
        "spectral",
        bench.ours("cluster", "sbm.txt", "--method", "spectral", "-k", 10, "--json"),
        bench.peer("spectral", "sbm.txt", "lobpcg"),
        against="scikit-learn's lobpcg",
        cpp=bench.in_cpp("spectral", "sbm.txt"),
        python=timed(lambda: warpwalk.cluster(graph="sbm.txt", clusters=10)),
    )
    proteins = bench.data / "PROTEINS"
    bench.ask("graphs", proteins, "-o", "v.txt", "--kernel", "ours.npy")
    peer = bench.peer("grakel", proteins / "PROTEINS_", "theirs.npy")
    report(
        "wl",
        bench.ours("graphs", proteins, "-o", "v.txt"),
        peer,
        against="GraKeL",
        cpp=bench.in_cpp("graphs", proteins, "v.txt"),
        python=timed(lambda: warpwalk.graphs(proteins).save("v.txt")),
        same_kernel=peer and np.array_equal(np.load("ours.npy"), np.load("theirs.npy")),
    )


def transe(bench: Bench) -> None:
    """To the validation MRR that PyKEEN reaches in 100 seconds."""
    folder = bench.data / "fb15k237"

    def score(model: str) -> float:
        files = ["--test", folder / "valid.tsv", "--known", folder, folder / "test.tsv"]
        return float(bench.ask("evaluate", "triples", model, *files, "--json")["mrr"])

    os.mkdir("theirs")
    peer = bench.peer("pykeen", next(folder.glob("train.tsv*")), "theirs", 100)
    goal = score("theirs") if peer else 0.3
    for epochs in (1, 2, 3, 4, 5, 6, 8, 12, 20, 40):
        ours = bench.ours("transe", folder, "-o", "ours", "--epochs", epochs, *CPU)
        if (mrr := score("ours")) >= goal:
            break
    report(
        "transe",
        ours,
        peer,
        against="PyKEEN",
        cpp=bench.in_cpp("transe", folder, "ours", epochs),
        python=timed(lambda: warpwalk.transe(folder, epochs=epochs, device="cpu").save("ours")),
        mrr=mrr,
        peer_mrr=goal,
        epochs=epochs,
    )


def scale(bench: Bench) -> None:
    """The first graph is the small one that the others' rates are held against."""
    for edges, passes in ((10**5, 50), (10**6, 1), (10**7, 1), (10**8, 1)):
        bench.ask("generate", "pa", "--nodes", edges // 10, "--edges", edges, "-o", "g.txt")
        options = ["--num-walks", passes, "--walk-length", 20, "--stats", "-", *CPU]
        stats = bench.ask("train", "g.txt", "-o", "v.npy", *options)
        report(
            f"{edges} edges",
            **stats["seconds"],
            tokens_per_second=stats["tokens_per_second"],
            peak_mb=stats["peak_memory_bytes"] / 1e6,
        )


SECTIONS: dict[str, Callable[[Bench], None]] = {
    f.__name__: f for f in (quality, interfaces, shapes, walks, reading, analysis, transe, scale)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument(
        "--python",
        nargs="+",
        default=[],
        metavar="PEER=PATH",
        help="a peer's own interpreter; all=PATH for every other peer",
    )
    parser.add_argument(
        "--script",
        nargs="+",
        default=[],
        metavar="TOOL=PATH",
        help="one more peer for `quality`: PATH EDGES OUT.txt, whose last number is its seconds",
    )
    arguments = parser.parse_args()
    shared = Bench(
        arguments.build.resolve(),
        arguments.data.resolve(),
        dict(pair.split("=") for pair in arguments.python),
        dict(pair.split("=") for pair in arguments.script),
    )
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for section in arguments.only:
            SECTIONS[section](shared)
