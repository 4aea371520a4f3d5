"""A refusal's advice is followed, as a user would, until the command gives a result."""

import json
import random
import re

import pytest

ADVICE = re.compile(
    r"likeliest (?:is|are) (--[^.\n]*)"
    r"|[Pp]ass (--format \w+|--delimiter \w+|--[a-z-]+)"
    r"|; (--missing-weight 1)"
)


def follow(warpwalk, line):
    """Takes the first choice that each refusal offers. Returns the output and the options added."""
    added = ""
    for _ in range(3):
        result = warpwalk.shell(f"warpwalk {line}{added} --quiet")
        if result.returncode == 0:
            return result.stdout, added
        added += " " + "".join(ADVICE.search(result.stderr).groups(""))
    raise AssertionError(f"still refused with{added}: {result.stderr}")


def edges():
    below = random.Random(1).randrange
    return sorted({(a, b) for a, b in ((below(30), below(30)) for _ in range(200)) if a < b})


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("timestamp,sender,receiver", "{time},n{a},n{b}"),
        ("", "{time} n{a} n{b}"),
        ("", "{tick} {a} {b}"),
        ("", "n{a}\tknows\tn{b}"),
        ("", "{row},{a},{b}"),
        ("", "1 {a} {b} 0.5"),
        ("#Row ID\tGene Interactor A\tGene Interactor B\tScore A", "{tick}\t{a}\t{b}\t-"),
        ("relation,x_index,x_type,y_index,y_type", "binds,{a},gene,{b},gene"),
        ("size,who,whom,note", "{tick},n{a},n{b},seen"),
        ("source,target,weight", "{a},{b},"),
    ],
)
def test_advice_on_edges_leads_to_the_graph(warpwalk, header, row):
    rows = [
        row.format(a=a, b=b, row=i, tick=100 + 7 * i, time=1700000000 + i)
        for i, (a, b) in enumerate(edges())
    ]
    (warpwalk.folder / "t.txt").write_text("\n".join([header, *rows]))
    output, added = follow(warpwalk, "convert t.txt -o - --no-bipartite")
    found = [re.findall(r"\d+", line)[:2] for line in output.splitlines() if line[0] != "#"]
    assert sorted(tuple(sorted(map(int, pair))) for pair in found) == edges()
    assert added


def test_advice_on_numbered_columns_adds_no_edge(warpwalk):
    rows = [f"{b},{a}" for a, b in reversed(edges())]
    (warpwalk.folder / "t.txt").write_text("\n".join(["0,1", *rows]))
    assert json.loads(follow(warpwalk, "info t.txt --json")[0])["edges"] == len(rows)


def test_advice_on_a_bare_two_mode_matrix_leads_to_its_sides(warpwalk):
    (warpwalk.folder / "t.txt").write_text("1 0 0 1\n0 1 0 0\n0 0 1 1\n")
    found = json.loads(follow(warpwalk, "info t.txt --json")[0])
    assert (found["nodes"], found["edges"], found["bipartite"]) == (7, 5, True)


@pytest.mark.parametrize("row", ["n{a}\tn{b}\tr{r}", "r{r}\tn{a}\tn{b}", "{a} {b} {r}"])
def test_advice_on_triples_leads_to_their_relations(warpwalk, row):
    (warpwalk.folder / "t.txt").write_text(
        "\n".join(row.format(a=a, b=b, r=(a + b) % 3) for a, b in edges())
    )
    assert follow(warpwalk, "transe t.txt -o facts --epochs 0 --dimensions 2")[1]
    assert (warpwalk.folder / "facts/relations.txt").read_text().startswith("3 2")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{node}\t{label}\tPerson {node}"),
        ("", "{label} {node}"),
        ("size,who,team", "7,{node},{label}"),
        ("id\ttitle\tteam", "{node}\tPerson {node}\t{label}"),
        (",id,label", "9{node},{node},{label}"),
    ],
)
def test_advice_on_labels_leads_to_the_same_scores(warpwalk, header, row):
    warpwalk("train g.txt -o v.txt --fast --dimensions 8")
    pairs = [line.split() for line in (warpwalk.folder / "labels.txt").read_text().splitlines()]
    (warpwalk.folder / "t.txt").write_text(
        "\n".join([header, *(row.format(node=node, label=label) for node, label in pairs)])
    )
    line = "evaluate nodes v.txt {} --json --repeats 1"
    assert follow(warpwalk, line.format("t.txt"))[0] == warpwalk(line.format("labels.txt"))


@pytest.mark.parametrize(
    "line",
    ["neighbors t.txt", "evaluate nodes v.txt t.txt", "recommend g.txt --score katz --pairs t.txt"],
)
@pytest.mark.parametrize(
    "text",
    [
        "a b,c d\ne f,g h\n",
        "1 2\n#3 4\n",
        "1,2\nid,label\n3,4\n",
        "1700000000 a b\n1700000001 b c\n",
    ],
)
def test_advice_names_only_options_that_reach_that_file(warpwalk, line, text):
    (warpwalk.folder / "v.txt").write_text("1 2\n1 0.5 0.5\n")
    (warpwalk.folder / "t.txt").write_text(text)
    named = set(re.findall(r"--[a-z-]+", warpwalk(line, status=2)))
    assert named <= ({"--label-column", "--name-column"} if "evaluate" in line else set())


def test_a_value_after_a_flag_is_explained(warpwalk):
    assert "--directed takes no separate value" in warpwalk("info g.txt --directed false", status=2)
