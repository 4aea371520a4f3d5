"""The command and Python share the library's rules, so they refuse and default alike."""

import json
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import warpwalk

COMMAND = Path(__file__).parents[2] / "build" / "warpwalk"


def command(line):
    return subprocess.run([COMMAND, *line.split()], capture_output=True, text=True)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("generate sbm --nodes 200 --edges 1500 -o g.txt")
    Path("walks.txt").write_text("0 1 2\n2 3 4\n")
    Path("pairs.txt").write_text("0 1\n")
    Path("start.txt").write_text("1 2\n0 0.5 0.25\n")
    Path("facts.txt").write_text("a likes b\nb likes c\n")


# Most values are the defaults: an option that is given counts as given, whatever its value.
@pytest.mark.parametrize(
    ("line", "call", "options"),
    [
        ("train g.txt -o v.txt", warpwalk.node2vec, {"walks": "walks.txt", "walk_length": 80}),
        ("train g.txt -o v.txt", warpwalk.node2vec, {"walks": "walks.txt", "q": 1}),
        ("train g.txt -o v.txt", warpwalk.node2vec, {"aggregate": "mean"}),
        ("train g.txt -o v.txt", warpwalk.node2vec, {"checkpoint_every": 600}),
        ("train g.txt -o v.txt", warpwalk.node2vec, {"device": "cpu", "device_memory": "1G"}),
        (
            "train g.txt -o v.txt",
            warpwalk.node2vec,
            {"init": "start.txt", "dimensions": 2, "context_share": 0.25},
        ),
        ("transe facts.txt -o out", warpwalk.transe, {"loss": "margin", "temperature": 2}),
        ("generate er -o h.txt", warpwalk.generate, {"nodes": 9, "edges": 9, "mixing": 0.2}),
        ("evaluate links g.txt", warpwalk.evaluate_links, {"test": "pairs.txt", "test_share": 0.5}),
    ],
)
def test_both_refuse_a_conflict_in_the_same_words(line, call, options):
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    refused = command(f"{line} {flags} --quiet")
    subject = line.removeprefix("evaluate ").split()[1]
    with pytest.raises(ValueError, match="--") as raised:
        call(subject, **options)
    assert (refused.returncode, refused.stderr) == (2, f"warpwalk: {raised.value}\n")


@pytest.mark.parametrize(
    ("flag", "option"), [("--fast", {"fast": True}), ("--no-refine", {"refine": False})]
)
def test_both_train_alike(flag, option):
    command(f"train g.txt -o v.npy --dimensions 8 --deterministic --seed 1 {flag}")
    ours = warpwalk.node2vec("g.txt", dimensions=8, deterministic=True, seed=1, **option)
    assert (ours.vectors == warpwalk.load("v.npy").vectors).all()


def test_links_are_split_and_scored_alike():
    ours = warpwalk.evaluate_links("g.txt", dimensions=8, deterministic=True, save_split="python")
    line = f"evaluate links g.txt --dimensions 8 --deterministic --seed {ours['seed']}"
    assert json.loads(command(f"{line} --save-split command --json").stdout) == ours
    assert Path("python/test.txt").read_text() == Path("command/test.txt").read_text()


def test_a_split_cannot_replace_its_own_graph():
    graph = Path("g.txt").rename("train.txt")
    before = graph.read_text()
    with pytest.raises(ValueError, match="also reads"):
        warpwalk.evaluate_links(graph, save_split=".")
    assert graph.read_text() == before


def test_a_frame_of_triples_has_the_columns_that_its_file_has():
    frame = pd.DataFrame({"Object": ["b", "c"], "Subject": ["a", "b"], "Predicate": ["x", "y"]})
    frame.to_csv("facts.csv", index=False)
    for source in (frame, "facts.csv"):
        model = warpwalk.transe(source, epochs=0)
        assert (model.entities.names, model.relations.names) == (["a", "b", "c"], ["x", "y"])


@pytest.mark.parametrize("header", [[2, 1, 0], ["3", "2", "1"]])
def test_a_frames_own_column_names_win_over_positions(header):
    frame = pd.DataFrame([["a", "x", "b"]], columns=header)
    model = warpwalk.transe(frame, head=header[0], relation=None, tail=header[2], epochs=0)
    assert model.entities.names == ["a", "b"]


def test_a_mistyped_option_gets_a_suggestion():
    with pytest.raises(TypeError, match="did you mean 'window_size'"):
        warpwalk.node2vec("g.txt", window=5)
