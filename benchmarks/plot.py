"""Draws time to quality from the output of compare.py. Usage: plot.py RESULTS.jsonl PICTURE.png"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

if __name__ == "__main__":
    rows = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    rows = [row for row in rows if "tool" in row]
    graphs, tools = (list(dict.fromkeys(row[key] for row in rows)) for key in ("graph", "tool"))
    figure, panels = plt.subplots(1, len(graphs), figsize=(11, 4), layout="constrained")
    for graph, axes in zip(graphs, panels, strict=True):
        for colour, tool in enumerate(tools):
            own = [row for row in rows if (row["graph"], row["tool"]) == (graph, tool)]
            own.sort(key=lambda row: row["seconds"])
            seconds, scores = ([row[key] for row in own] for key in ("seconds", "micro_f1"))
            axes.plot(seconds, scores, "o-", color=f"C{colour}", label=tool)
        axes.set(xscale="log", xlabel="Seconds", ylabel="Micro-F1", title=graph)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.legend(handles=panels[0].lines, loc="outside right center", frameon=False)
    figure.savefig(sys.argv[2], dpi=110)
