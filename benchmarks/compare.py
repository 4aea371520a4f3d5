"""Times warpwalk beside its peers, in one run, and prints a JSON line for each measurement.

The data folder holds blogcatalog/, fb15k237/ and PROTEINS/. A peer that does not run is reported.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
THREADS = len(os.sched_getaffinity(0))


class Bench:
    def __init__(self, binary: Path, data: Path, interpreters: dict[str, str]) -> None:
        self.binary, self.data, self.interpreters = binary, data, interpreters

    def ask(self, *words: object) -> Any:
        return json.loads(
            subprocess.check_output([self.binary, *map(str, words), "--quiet"]) or "null"
        )

    def ours(self, *words: object) -> float:
        """The whole command, from start to exit."""
        start = time.perf_counter()
        self.ask(*words)
        return time.perf_counter() - start

    def peer(self, name: str, *words: object) -> float | None:
        command = [
            self.interpreters.get(name, sys.executable),
            str(ROOT / "benchmarks/peers.py"),
            name,
        ]
        result = subprocess.run([*command, *map(str, words)], capture_output=True, text=True)
        if result.returncode == 0:
            return float(result.stdout.split()[-1])
        report(f"{name} did not run", why=result.stderr.strip().splitlines()[-1:])
        return None


def report(case: str, ours: float | None = None, peer: float | None = None, **more: object) -> None:
    figures = {
        "seconds": ours,
        "peer_seconds": peer,
        "ratio": peer and ours and peer / ours,
        **more,
    }
    shown = {
        key: float(f"{value:.4g}") if isinstance(value, float) else value
        for key, value in figures.items()
    }
    print(
        json.dumps(
            {"case": case} | {key: value for key, value in shown.items() if value is not None}
        ),
        flush=True,
    )


def against_gensim(
    bench: Bench,
    case: str,
    graph: object,
    walking: str,
    dimensions: int = 128,
    threads: int = THREADS,
) -> None:
    options = [*walking.split(), "--seed", 1, "--threads", threads, "--device", "cpu"]
    bench.ask("walk", graph, "-o", "walks.txt", *options)
    train = ["train", graph, "-o", "v.txt", *options, "--dimensions", dimensions]
    before = bench.ours(*train)
    peer = bench.peer("gensim", "walks.txt", "", dimensions, threads)
    report(case, (before + bench.ours(*train)) / 2, peer, against="gensim's training alone")


def shapes(bench: Bench) -> None:
    bench.ask("generate", "pa", "--nodes", 3000, "--edges", 30000, "-o", "pa.txt")
    random = np.random.default_rng(0)
    cells = np.arange(55 * 55).reshape(55, 55)
    np.savetxt(
        "grid.txt",
        [
            *zip(cells[:-1].flat, cells[1:].flat, strict=True),
            *zip(cells[:, :-1].flat, cells[:, 1:].flat, strict=True),
        ],
        "%d",
    )
    np.savetxt(
        "dense.txt",
        np.column_stack([random.integers(1500, size=(100_000, 2)), random.integers(1, 9, 100_000)]),
        "%d",
    )
    walks = "--num-walks 4"
    for dimensions in (16, 100, 512):
        against_gensim(bench, f"{dimensions} dimensions", "pa.txt", walks, dimensions)
    against_gensim(bench, "one thread", "pa.txt", walks, threads=1)
    against_gensim(bench, "walks of 5", "pa.txt", "--walk-length 5 --num-walks 100")
    against_gensim(bench, "walks of 200", "pa.txt", "--walk-length 200 --num-walks 2")
    against_gensim(bench, "p 4, q 0.25", "pa.txt", f"{walks} --p 4 --q 0.25")
    against_gensim(bench, "p 0.25, q 4", "pa.txt", f"{walks} --p 0.25 --q 4")
    against_gensim(bench, "grid", "grid.txt", walks)
    against_gensim(bench, "dense, weighted, directed", "dense.txt", "--num-walks 8 --directed")
    against_gensim(bench, "bipartite", "dense.txt", f"{walks} --bipartite")


def headline(bench: Bench) -> None:
    """Time to quality on blogcatalog, from file to vectors."""
    edges, labels = bench.data / "blogcatalog/edges.txt", bench.data / "blogcatalog/labels.txt"

    def score(file: str) -> float:
        return float(bench.ask("evaluate", "nodes", file, labels, "--json")["micro_f1"])

    against_gensim(bench, "blogcatalog", edges, "")
    for options in (
        "--num-walks 5",
        "",
        "--deterministic",
        "--precision fp16",
        "--num-walks 30 --context-share 0.5",
    ):
        seconds = bench.ours("train", edges, "-o", "v.txt", "--stats", "s.json", *options.split())
        peak = json.loads(Path("s.json").read_text())["peak_memory_bytes"] / 1e6
        report(f"quality: warpwalk {options}", seconds, micro_f1=score("v.txt"), peak_mb=peak)
    for name in ("pecanpy", "fastnode2vec", "grape"):
        if taken := bench.peer(name, edges, "v.npz", 10, THREADS):
            report(f"quality: {name}", taken, micro_f1=score("v.npz"))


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
            bench.peer("pandas", file),
            against="pandas and SciPy",
        )


def analysis(bench: Bench) -> None:
    np.save("random.npy", np.random.default_rng(0).standard_normal((100_000, 128), np.float32))
    ours = bench.ours(
        "neighbors", "random.npy", "--metric", "dot", "-o", "near.tsv", "--device", "cpu"
    )
    report("neighbors", ours, bench.peer("faiss", "random.npy"), against="faiss")
    bench.ask("generate", "sbm", "--nodes", 100_000, "--edges", 1_000_000, "-o", "sbm.txt")
    ours = bench.ours("cluster", "sbm.txt", "--method", "spectral", "-k", 10, "--json")
    report(
        "spectral",
        ours,
        bench.peer("spectral", "sbm.txt", "lobpcg"),
        against="scikit-learn's lobpcg",
    )
    proteins = bench.data / "PROTEINS"
    ours = bench.ours("graphs", proteins, "-o", "v.txt")
    bench.ask("graphs", proteins, "-o", "v.txt", "--kernel", "ours.npy")
    peer = bench.peer("grakel", proteins / "PROTEINS_", "theirs.npy")
    report(
        "wl",
        ours,
        peer,
        against="GraKeL",
        same_kernel=peer and np.array_equal(np.load("ours.npy"), np.load("theirs.npy")),
    )


def transe(bench: Bench) -> None:
    folder = bench.data / "fb15k237"

    def score(model: str) -> float:
        return float(
            bench.ask(
                "evaluate",
                "triples",
                model,
                "--test",
                folder / "valid.tsv",
                "--known",
                folder,
                folder / "test.tsv",
                "--json",
            )["mrr"]
        )

    os.mkdir("theirs")
    peer = bench.peer("pykeen", next(folder.glob("train.tsv*")), "theirs", 100)
    goal = score("theirs") if peer else 0.3
    for epochs in (1, 2, 3, 4, 6, 8, 12, 20, 40):
        ours = bench.ours("transe", folder, "-o", "ours", "--epochs", epochs, "--device", "cpu")
        if (mrr := score("ours")) >= goal:
            break
    report("transe", ours, peer, against="PyKEEN", mrr=mrr, peer_mrr=goal, epochs=epochs)


def python(bench: Bench) -> None:
    """Needs the package on the path."""
    import pyarrow.parquet

    import warpwalk

    def timed(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    edges = bench.data / "blogcatalog/edges.txt"
    pairs = [
        (
            timed(lambda: warpwalk.node2vec(edges, device="cpu").save("v.txt")),
            bench.ours("train", edges, "-o", "v.txt", "--device", "cpu"),
        )
        for _ in range(3)
    ]
    report(
        "training from Python",
        min(pair[0] for pair in pairs),
        min(pair[1] for pair in pairs),
        against="the command",
    )
    rows = np.random.default_rng(0).integers(1_000_000, size=(10_000_000, 2))
    pyarrow.parquet.write_table(
        pyarrow.table({"source": rows[:, 0], "target": rows[:, 1]}), "g.parquet"
    )
    warpwalk.read_graph(rows).save("g.txt")
    text = timed(lambda: warpwalk.read_graph("g.txt"))
    report(
        "10 M edges from an array", timed(lambda: warpwalk.read_graph(rows)), text, against="text"
    )
    report(
        "10 M edges from Parquet",
        timed(lambda: warpwalk.read_graph("g.parquet")),
        text,
        against="text",
    )


def scale(bench: Bench) -> None:
    for edges in (10**6, 10**7, 10**8):
        bench.ask("generate", "pa", "--nodes", edges // 10, "--edges", edges, "-o", "g.txt")
        stats = bench.ask(
            "train",
            "g.txt",
            "-o",
            "v.npy",
            "--num-walks",
            1,
            "--walk-length",
            20,
            "--device",
            "cpu",
            "--stats",
            "-",
        )
        report(
            f"{edges} edges",
            **stats["seconds"],
            tokens_per_second=stats["tokens_per_second"],
            peak_mb=stats["peak_memory_bytes"] / 1e6,
        )


SECTIONS: dict[str, Callable[[Bench], None]] = {
    f.__name__: f for f in (headline, shapes, reading, analysis, transe, python, scale)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--binary", type=Path, default=ROOT / "build/warpwalk")
    parser.add_argument(
        "--python", nargs="+", default=[], metavar="PEER=PATH", help="a peer's own interpreter"
    )
    arguments = parser.parse_args()
    shared = Bench(
        arguments.binary.resolve(),
        arguments.data.resolve(),
        dict(pair.split("=") for pair in arguments.python),
    )
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for section in arguments.only:
            SECTIONS[section](shared)
