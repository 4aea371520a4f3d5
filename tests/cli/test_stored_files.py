"""What release 0.1.0 stored still opens, resumes and gives what it gave then.

That release ran each row of fixtures/format-1/runs.tsv with `--checkpoint NAME.model --seed 1` and
`-o NAME.txt`, or `-o NAME` for TransE. SIGINT stopped the unfinished ones.
"""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
RUNS = dict(line.split("\t") for line in (FIXTURES / "runs.tsv").read_text().splitlines())
FINISHED = [name for name in RUNS if "unfinished" not in name]


@pytest.fixture
def stored(warpwalk, tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    return warpwalk


def table(source, **options):
    return pd.read_csv(io.StringIO(source) if isinstance(source, str) else source, **options)


def vectors(source):
    return table(source, sep=" ", skiprows=1, header=None, index_col=0)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, atol=1e-5, check_dtype=False)


@pytest.mark.parametrize("name", FINISHED)
def test_resuming_a_finished_run_writes_what_it_wrote(stored, tmp_path, name):
    inside = "/entities.txt" if name == "transe" else ""
    stored(f"{RUNS[name]} --checkpoint {name}.model --seed 1 --resume -o again")
    expected = vectors(FIXTURES / (name + (inside or ".txt")))
    assert_same(vectors(tmp_path / f"again{inside}"), expected)
    assert (tmp_path / f"{name}.model").read_bytes() == (FIXTURES / f"{name}.model").read_bytes()


def test_an_unfinished_run_goes_on(stored):
    line = f"{RUNS['unfinished']} --checkpoint unfinished.model --resume -o v.txt --stats -"
    stats = json.loads(stored(line))
    assert (stats["first_step"], stats["tokens"]) == (78_636, (240_000 - 78_636) * 80)
    nearest = json.loads(stored("neighbors v.txt a f --top 1 --json"))
    assert [row["neighbor"] for row in nearest] == ["b", "e"]


def test_an_old_run_stays_unrefined_however_often_it_is_resumed(stored):
    line = f"{RUNS['unfinished']} --checkpoint unfinished.model --resume -o -"
    assert "before --fast and --refine" in stored(f"{line} --refine", status=2)
    first = stored(line)
    assert stored(line) == first
    assert not np.allclose(np.linalg.norm(vectors(first), axis=1), 2.5)


def test_an_old_command_replaces_its_own_finished_model_with_a_refined_one(stored):
    line = f"{RUNS['fp16']} --checkpoint fp16.model -o -"
    assert "--window-size was" in stored(f"{line} --window-size 3", status=2)
    assert np.allclose(np.linalg.norm(vectors(stored(line)), axis=1).max(), 2.5)


def test_overwriting_another_old_run_takes_the_new_defaults(stored):
    line = "train edges.txt --dimensions 5 --checkpoint fp16.model --resume --overwrite -o -"
    assert np.allclose(np.linalg.norm(vectors(stored(line)), axis=1).max(), 2.5)


def test_an_unfinished_transe_run_goes_on(stored):
    line = f"{RUNS['transe-unfinished']} --checkpoint transe-unfinished.model --resume -o kg"
    assert json.loads(stored(f"{line} --stats -"))["first_step"] == 16_000
    assert json.loads(stored("evaluate triples kg --test triples.txt --json"))["mrr"] == 1


@pytest.mark.parametrize("name", ["fp16", "two-sides", "updated"])
def test_a_model_starts_an_update(stored, name):
    line = RUNS[name].partition(" --init")[0]
    found = stored(f"{line} --init {name}.model --freeze -o -")
    assert_same(vectors(found), vectors(FIXTURES / f"{name}.txt"))


def test_two_sides_recommend_as_they_did(stored):
    found = table(stored("recommend two-sides.model two-sides.wwg"), sep="\t")
    assert_same(found, table(FIXTURES / "two-sides.tsv", sep="\t"))


@pytest.mark.parametrize("model", ["transe", "transe.model"])
def test_transe_predicts_and_updates_as_it_did(stored, tmp_path, model):
    expected = table(FIXTURES / "transe.tsv", sep="\t").query("head != tail")
    found = table(stored(f"predict {model} --head c --relation far"), sep="\t")
    assert_same(found, expected.reset_index(drop=True))
    assert "c\tnext\td" not in stored(f"predict {model} --head c --relation next")
    stored(f"transe triples.txt --dimensions 4 --init {model} --freeze -o transe")
    assert_same(
        vectors(tmp_path / "transe/entities.txt"), vectors(FIXTURES / "transe/entities.txt")
    )


@pytest.mark.parametrize("name", [name for name in RUNS if RUNS[name].startswith("graphs")])
def test_a_model_of_whole_graphs_embeds_as_it_did(stored, name):
    found = vectors(stored(f"{RUNS[name]} --model {name}.model -o -"))
    assert np.any(found)
    assert_same(found, vectors(FIXTURES / f"{name}.txt"))


def test_a_model_that_does_not_record_its_edge_labels_or_method(stored):
    stored.shell("cut -d, -f1-3 shapes.csv > plain.csv")
    assert "edge labels" in stored("graphs plain.csv --model wl.model -o -", status=2)
    line = "graphs edges.txt --subgraphs sets.txt --model subgraphs-mean.model -o -"
    assert "give --method" in stored(line, status=2)
