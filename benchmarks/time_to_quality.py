"""Each tool turns a file of edges into vectors, and `evaluate nodes` scores them."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import CPU, THREADS, Bench, Cost, report

OURS = [
    "--fast --epochs 0",
    "--fast",
    "--fast --walk-length 80",
    "--fast --walk-length 80 --num-walks 3",
    "",
    "--no-refine",
]
SPECTRAL_PEERS: list[tuple[object, ...]] = [
    ("nodevectors",),
    *(("pycleora", rounds, False) for rounds in (2, 4, 8)),
    *(("pycleora", rounds, True) for rounds in (4, 8, 16, 40)),
]
# With the number of walks from each node. Most would take far too long on the larger graph.
WALKING_PEERS = {
    "blogcatalog": [
        ("gensim", 4),
        ("gensim", 10),
        ("pecanpy", 10),
        ("fastnode2vec", 10),
        ("grape", 5),
        ("grape", 30),
        ("pyg", 2),
    ],
    "com-dblp": [("gensim", 1), ("grape", 2)],
}


def curves(bench: Bench, graph: str) -> None:
    source, labels = (
        next((bench.data / graph).glob(f"{name}.txt*")) for name in ("edges", "labels")
    )
    edges = Path("edges.tsv")  # pycleora reads only this extension, and splits at spaces too.
    edges.write_bytes(
        gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
    )

    def point(tool: str, case: str, file: str, cost: Cost | None) -> None:
        if cost:
            score = bench.ask("evaluate", "nodes", file, labels, "--json")["micro_f1"]
            report(case, cost.seconds, graph=graph, tool=tool, micro_f1=score, peak_mb=cost.peak_mb)

    for options in OURS:
        line = ["train", source, "-o", "v.npy", "--stats", "s.json", *options.split(), *CPU]
        seconds = float(np.median([bench.ours(*line) for _ in range(3)]))
        peak = json.loads(Path("s.json").read_text())["peak_memory_bytes"] / 1e6
        tool = "warpwalk --no-refine" if options == "--no-refine" else "warpwalk"
        point(tool, options or "defaults", "v.npy", Cost(seconds, peak))
    for tool, script in bench.scripts.items():
        printed = subprocess.check_output([sys.executable, script, edges, "v.txt"], text=True)
        point(tool, "in memory", "v.txt", Cost(float(re.findall(r"[\d.]+", printed)[-1])))
    for name, *settings in SPECTRAL_PEERS:
        case = " ".join(map(str, settings)) or "defaults"
        point(str(name), case, "v.npz", bench.peer(str(name), edges, "v.npz", *settings))
    for name, walks in WALKING_PEERS[graph]:
        if name == "gensim":
            bench.ask("walk", source, "-o", "walks.txt", "--num-walks", walks, *CPU)
            cost = bench.peer(name, "walks.txt", "v.npz", 128, THREADS)
        else:
            cost = bench.peer(name, edges, "v.npz", walks, THREADS)
        point(name, f"{walks} walks", "v.npz", cost)


def quality(bench: Bench) -> None:
    for graph in WALKING_PEERS:
        curves(bench, graph)
