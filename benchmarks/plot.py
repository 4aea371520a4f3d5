"""Draws time to quality from the output of compare.py. Usage: plot.py RESULTS.jsonl PICTURE.png"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

if __name__ == "__main__":
    rows = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for tool in dict.fromkeys(row["tool"] for row in rows if "tool" in row):
        points = [(row["seconds"], row["micro_f1"]) for row in rows if row.get("tool") == tool]
        axes.plot(*zip(*sorted(points), strict=True), "o-", label=tool)
    axes.set(xscale="log", xlabel="Seconds, from file to vectors", ylabel="Micro-F1 on blogcatalog")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(sys.argv[2], dpi=110)
