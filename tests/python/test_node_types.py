import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import warpwalk

pytestmark = pytest.mark.filterwarnings("ignore::warpwalk.InputWarning")

COMMAND = Path(__file__).parents[2] / "build" / "warpwalk"
SMALL = {"dimensions": 8, "seed": 1}
# Users 0 to 19 and items 100 to 109, and then a new user whose id is an old item's.
YESTERDAY = [(user, 100 + (user + step * step) % 10) for user in range(20) for step in range(3)]
TODAY = [*YESTERDAY, (100, 101), (100, 102), (20, 100), (300, 300)]


def ratings(rows):
    return pd.DataFrame(rows, columns=["userId", "movieId"])


def command(line):
    return subprocess.run([COMMAND, *line.split()], capture_output=True, text=True)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in (("yesterday.txt", YESTERDAY), ("today.txt", TODAY)):
        Path(name).write_text("".join(f"{user} {item}\n" for user, item in rows))


def test_each_side_comes_back_under_its_own_ids():
    found = warpwalk.node2vec(ratings(TODAY), **SMALL)
    for embedding in (found, pickle.loads(pickle.dumps(found))):
        users, items = embedding.by_type().values()
        assert sorted(users.names) == [*range(21), 100, 300]
        assert sorted(items.names) == [*range(100, 110), 300]
        assert (users[100] == found["left:100"]).all()
        assert (items[100] == found["right:100"]).all()


@pytest.mark.parametrize("in_memory", [False, True])
def test_an_update_keeps_old_names_and_marks_only_newcomers_that_clash(in_memory):
    old = warpwalk.node2vec(ratings(YESTERDAY), checkpoint="old.model", **SMALL)
    new = warpwalk.node2vec(
        ratings(TODAY),
        init=old if in_memory else "old.model",
        freeze=True,
        checkpoint="new.model",
        **SMALL,
    )
    assert [name for name in new if name not in old] == ["left:100", 20, "left:300", "right:300"]
    np.testing.assert_array_equal(new[old.names], old.vectors)
    assert (new.by_type()["right"][100] == old[100]).all()
    new.save("new.txt")
    for start in ("new.model", "new.txt"):
        assert warpwalk.node2vec(ratings(TODAY), init=start, **SMALL).names == new.names


def test_an_updated_model_still_fits_its_graph():
    warpwalk.node2vec(ratings(YESTERDAY), checkpoint="old.model", **SMALL)
    new = warpwalk.node2vec(ratings(TODAY), init="old.model", **SMALL)
    assert "modularity" in warpwalk.cluster(new, ratings(TODAY), clusters=2)[1]
    with pytest.warns(warpwalk.InputWarning, match='does not go to "left:100"'):
        warpwalk.evaluate_nodes(new, {item: item % 2 for item in range(100, 110)})


def test_an_update_asks_where_it_cannot_know_the_sides():
    command("train yesterday.txt -o old.txt --bipartite --dimensions 8 --checkpoint old.model")
    update = "train today.txt -o new.txt --dimensions 8 --init"
    assert "pass --bipartite" in command(f"{update} old.model").stderr
    assert "--epochs 0" in command(f"{update} old.txt --bipartite").stderr
    command(
        "train yesterday.txt -o x.txt --bipartite --dimensions 8 --epochs 0 --init old.txt"
        " --checkpoint sides.model"
    )
    assert command(f"{update} sides.model --bipartite --freeze").returncode == 0
    assert (warpwalk.load("new.txt")[100] == warpwalk.load("old.txt")[100]).all()


@pytest.mark.parametrize("day", ["yesterday.txt", "today.txt"])
def test_recommend_keeps_to_the_models_sides_without_the_flag(day):
    command(f"train {day} -o v.txt --bipartite --dimensions 8 --checkpoint m.model")
    with_flag = command(f"recommend m.model {day} --top 30 --bipartite").stdout
    assert with_flag.count("\n") > 100
    assert command(f"recommend m.model {day} --top 30").stdout == with_flag
    model = warpwalk.load("m.model")
    np.testing.assert_array_equal(
        model.recommend(day, top=30)[0], model.recommend(day, top=30, bipartite=True)[0]
    )


def test_given_types_are_kept_and_written_to_their_own_files():
    types = {node: "film" if node >= 100 else "person" for node in [*range(19), *range(100, 110)]}
    Path("types.csv").write_text(
        "id,type\n" + "".join(f"{node},{kind}\n" for node, kind in types.items())
    )
    command("convert yesterday.txt --node-types types.csv -o g.wwg")
    counts = {
        row["type"]: row["nodes"]
        for row in json.loads(command("info g.wwg --directed --json").stdout)["types"]
    }
    assert counts == {"person": 19, "film": 10, "other": 1}
    assert "would lose the node types" in command("convert g.wwg -o g.txt").stderr
    command("train g.wwg -o v.{type}.txt --dimensions 8 --checkpoint m.model")
    saved = warpwalk.load("m.model")
    for kind, count in counts.items():
        written = warpwalk.load(f"v.{kind}.txt")
        assert len(written) == count
        np.testing.assert_array_equal(written.vectors, saved[written.names])
        assert saved.by_type()[kind].names == written.names
    updated = warpwalk.node2vec("today.txt", init="m.model", dimensions=8).by_type()
    assert sorted(updated["other"].names) == ["19", "20", "300"]
    graph = warpwalk.read_graph(YESTERDAY, node_types=types)
    assert graph.types == [types.get(node, "other") for node in graph.names]


@pytest.mark.parametrize(
    ("types", "cause"),
    [("0 a\n0 b\n", "is both"), ("x a\n", "names no node"), ("0 ../up\n", "part of a file's name")],
)
def test_bad_types_are_refused_before_anything_is_written(types, cause):
    Path("types.txt").write_text(types)
    assert cause in command("train yesterday.txt --node-types types.txt -o {type}.npy").stderr
    assert not list(Path().glob("*.npy"))
