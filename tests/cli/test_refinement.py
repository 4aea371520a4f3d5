"""Refinement and --fast keep the promises of checkpoints and updates."""

import json

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

TRAIN = "train g.txt --dimensions 16 --seed 1"


def vectors(path):
    rows = [line.split() for line in path.read_text().splitlines()[1:]]
    return {name: np.array(values, np.float32) for name, *values in rows}


def version(path):
    with safe_open(path, "numpy") as file:
        return file.metadata()["format_version"]


def stats(warpwalk, options):
    return json.loads(warpwalk(f"{options} -o v.txt --stats -"))


@pytest.fixture
def yesterday(warpwalk, tmp_path):
    """The vectors of old.model, which lacks the nodes from 570 on."""
    warpwalk.shell("awk '!/#/ && $1 < 570 && $2 < 570' g.txt > old.txt")
    warpwalk("train old.txt --dimensions 16 -o old.vec --checkpoint old.model")
    return vectors(tmp_path / "old.vec")


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_a_refined_model_holds_the_output(warpwalk, tmp_path, precision):
    warpwalk(f"{TRAIN} -o v.npy --checkpoint m.model --precision {precision}")
    output = np.load(tmp_path / "v.npy")
    assert np.allclose(np.linalg.norm(output, axis=1), 2.5)
    assert np.array_equal(load_file(tmp_path / "m.model")["vectors"], output)
    assert version(tmp_path / "m.model") == "2"
    assert warpwalk("neighbors m.model 7") == warpwalk("neighbors v.npy 7")


def test_a_plain_model_is_as_release_one_describes_it(warpwalk, tmp_path):
    warpwalk(f"{TRAIN} -o v.npy --checkpoint m.model --no-refine")
    model = load_file(tmp_path / "m.model")
    assert np.allclose(model["inputs"] + 0.25 * model["contexts"], np.load(tmp_path / "v.npy"))
    assert version(tmp_path / "m.model") == "1"
    assert "was" in warpwalk(f"{TRAIN} -o v.npy --checkpoint m.model --resume", status=2)


def test_fast_sets_only_what_is_not_given(warpwalk):
    assert stats(warpwalk, f"{TRAIN} --fast")["tokens"] == 600 * 20
    given = stats(warpwalk, f"{TRAIN} --fast --num-walks 3 --walk-length 7 --no-refine")
    assert (given["tokens"], given["settings"]["refine"]) == (600 * 21, False)
    assert given["start_rounds"] > 0
    assert "start_rounds" not in stats(warpwalk, f"{TRAIN} --no-refine")


def test_fast_gives_the_same_bytes_on_any_threads(warpwalk):
    warpwalk("generate pa --nodes 20000 --edges 100000 -o g.txt")
    line = f"{TRAIN} --fast --deterministic -o - --threads"
    assert warpwalk(f"{line} 1") == warpwalk(f"{line} 5")


def test_dead_ends_get_more_walks_unless_the_number_is_given(warpwalk, tmp_path):
    # Each walk has 1, 2 or 3 nodes, of the 8 that it could have.
    chains = "".join(f"a{i} b{i}\nb{i} c{i}\n" for i in range(100))
    (tmp_path / "chains.txt").write_text(chains)
    line = "train chains.txt --dimensions 4 --walk-length 8"
    for options, walks in {"--directed": 40, "--directed --num-walks 10": 10, "": 10}.items():
        assert stats(warpwalk, f"{line} {options}")["settings"]["num_walks"] == walks


def test_an_update_stays_in_the_old_space(warpwalk, tmp_path, yesterday):
    warpwalk(f"{TRAIN} -o v.txt --init old.model --checkpoint new.model")
    old, new = (load_file(tmp_path / name)["whitening"] for name in ("old.model", "new.model"))
    assert np.array_equal(old, new)
    today = vectors(tmp_path / "v.txt")
    cosines = [today[name] @ vector / 2.5**2 for name, vector in yesterday.items()]
    assert 0.9 < np.mean(cosines) < 0.9999


@pytest.mark.parametrize("first", ["", "--fast", "--directed", "--no-refine --learning-rate 0.08"])
@pytest.mark.parametrize("start", ["old.model", "old.vec"])
def test_an_update_of_narrow_vectors_does_not_drift(warpwalk, tmp_path, first, start):
    line = f"train g.txt --dimensions 8 --seed 1 {first if first == '--directed' else ''}"
    warpwalk(f"{line} {first} -o old.vec --checkpoint old.model")
    warpwalk(f"{line} -o v.txt --init {start}")
    old, new = (np.array(list(vectors(tmp_path / name).values())) for name in ("old.vec", "v.txt"))
    lengths = np.linalg.norm(old, axis=1) * np.linalg.norm(new, axis=1)
    assert np.mean(np.sum(old * new, axis=1) / lengths) > 0.9


@pytest.mark.parametrize(
    "options",
    [
        "g.txt --freeze",
        "g.txt --freeze --no-refine",
        "g.txt --epochs 0",
        "--walks old.txt --freeze",
    ],
)
def test_old_vectors_are_kept_bit_for_bit(warpwalk, tmp_path, yesterday, options):
    # The second update starts from the first one's model.
    for start, saved in (("old", "new"), ("new", "newer")):
        warpwalk(
            f"train {options} --dimensions 16 -o v.txt"
            f" --init {start}.model --checkpoint {saved}.model"
        )
        today = vectors(tmp_path / "v.txt")
        assert all(np.array_equal(today[name], vector) for name, vector in yesterday.items())
        assert all(vector.any() for vector in today.values())


def test_without_training_a_new_node_is_the_mean_of_refined_vectors(warpwalk, tmp_path, yesterday):
    warpwalk.shell("(cat old.txt; echo new 3; echo new 400) > g.txt")
    warpwalk(f"{TRAIN} -o v.txt --init old.model --epochs 0")
    mean = (yesterday["3"] + yesterday["400"]) / 2
    assert np.allclose(vectors(tmp_path / "v.txt")["new"], mean, atol=1e-6)


def test_a_node_that_lost_its_edges_keeps_its_vector(warpwalk, tmp_path, yesterday):
    warpwalk.shell("awk '$1 != 3 && $2 != 3' old.txt > g.txt; echo 3 > alone.txt")
    warpwalk(f"{TRAIN} -o v.txt --init old.model --node-list alone.txt")
    assert np.array_equal(vectors(tmp_path / "v.txt")["3"], yesterday["3"])


@pytest.mark.usefixtures("yesterday")
def test_what_cannot_be_refined_is_not(warpwalk):
    assert not stats(warpwalk, f"{TRAIN} --init old.vec")["settings"]["refine"]
    assert "not a refined model" in warpwalk(f"{TRAIN} -o v.txt --init old.vec --refine", status=2)
    for option in ("--refine", "--fast"):
        refusal = warpwalk(f"train --walks old.txt -o v.txt {option}", status=2)
        assert f"{option} has no use with --walks" in refusal
