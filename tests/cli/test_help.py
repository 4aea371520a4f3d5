import re
from pathlib import Path

import pytest

REFERENCE = Path(__file__).parents[2] / "docs" / "options.md"


def commands_under(warpwalk, group=""):
    listed = warpwalk(f"{group} --help").partition("Commands:\n")[2].partition("\n\n")[0]
    names = [f"{group} {name}".strip() for name in re.findall(r"^  (\S+)", listed, re.M)]
    return [leaf for name in names for leaf in commands_under(warpwalk, name) or [name]]


def test_every_command_has_clean_help_with_an_example(warpwalk):
    commands = commands_under(warpwalk)
    assert {"train", "evaluate links"} < set(commands)
    for command in commands:
        text = warpwalk(f"{command} --help")
        assert text == warpwalk(f"help {command}")
        assert f"Example:\n  warpwalk {command} " in text
        assert not re.search(r"\{(?!type\})|REQUIRED", text)


def test_help_shows_both_flags_of_a_choice_and_the_defaults(warpwalk):
    text = " ".join(warpwalk("help train").split())
    assert "--header, --no-header Whether" in text
    assert "--walk-length N Nodes in a walk. Default: 80." in text


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("trian g.txt -o v.txt", "no command trian; did you mean train?"),
        ("trian --help", "did you mean train?"),
        ("evaluate node --help", "did you mean nodes?"),
        ("help trian", "did you mean train?"),
        ("evaluate nods v.txt labels.txt", "did you mean nodes?"),
        ("train g.txt -o v.txt --window 5", "no option --window; did you mean --window-size?"),
        ("train g.txt -o v.txt --walk_length=5", "did you mean --walk-length?"),
        ("walk g.txt --ouptut w.txt", "did you mean --output?"),
        ("train g.txt -o v.txt --banana", "`warpwalk train --help` lists them"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(warpwalk, line, advice):
    assert advice in warpwalk(line, status=2)


def test_the_reference_of_options_is_current(warpwalk):
    remedy = "run: build/warpwalk help --reference > docs/options.md"
    assert REFERENCE.read_text() == warpwalk("help --reference"), remedy
