"""Every command runs on several threads, under ASan and UBSan, and under TSan."""

import random
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAMS = HERE.parents[1] / "build" / "tests" / "sanitized"

SHORT = "--dimensions 20 --num-walks 1 --walk-length 4"
LINES = f"""
generate sbm --nodes 3000 --edges 20000 --communities 4 -o g.txt --labels labels.txt
convert g.txt -o g.wwg
info g.wwg
walk weighted.csv -o walks.txt --num-walks 1 --walk-length 5 --p 0.5 --q 2
train g.wwg -o v.txt {SHORT} --checkpoint m.model
train g.txt -o v.npz {SHORT} --precision fp16 --deterministic
train weighted.csv -o v.csv {SHORT} --init m.model --freeze
train weighted.csv -o v.npy {SHORT} --fast --directed --context-share 0.5
train --walks walks.txt -o v.safetensors --dimensions 7
neighbors v.npz --top 3 -o near.json
recommend m.model g.txt --top 3 -o links.csv
recommend g.txt --pairs g.txt --score katz -o scores.tsv
cluster v.txt --clusters 4 --labels labels.txt --graph g.txt
cluster g.txt --method spectral --clusters 4
evaluate nodes v.txt labels.txt --repeats 1
train weighted.csv -o v.{{type}}.txt {SHORT} --bipartite --count-repeats --node-types labels.txt
evaluate links weighted.csv --bipartite {SHORT}
tune weighted.csv --p-values 1 --q-values 1,2 {SHORT}
report m.model --graph g.txt --labels labels.txt -o page.html --max-points 300
transe facts.tsv -o facts --dimensions 20 --epochs 1 --valid facts.tsv
transe facts.tsv -o again --dimensions 20 --epochs 1 --init facts --deterministic
evaluate triples facts --test facts.tsv
predict facts --head e1 --relation r1
graphs many.csv -o graphs.txt --kernel kernel.npy
evaluate graphs graphs.txt classes.txt
graphs many.csv -o graphs.npy --method anonymous-walks --anonymous-length 4
graphs many.csv -o graphs.npy --method virtual-node --dimensions 8 --num-walks 1
"""


def write_inputs(folder):
    below = random.Random(1).randrange
    files = {
        "weighted.csv": ["source,target,weight"]
        + [f"{below(400)},{below(400) + 2800},{below(9) + 1}.5" for _ in range(3000)],
        "facts.tsv": [f"e{below(900)}\tr{below(5)}\te{below(900)}" for _ in range(3000)],
        "many.csv": ["graph,source,target"]
        + [f"g{graph},{node},{below(node)}" for graph in range(80) for node in range(1, 9)],
        "classes.txt": [f"g{graph} {graph % 2}" for graph in range(80)],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("sanitizer", ["asan", "tsan"])
def test_no_command_trips_a_sanitizer(tmp_path, sanitizer):
    write_inputs(tmp_path)
    for line in LINES.strip().splitlines():
        words = [HERE / "run.sh", PROGRAMS / f"warpwalk_{sanitizer}", *line.split(), "--threads=4"]
        result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, f"{line}\n{result.stderr}"
