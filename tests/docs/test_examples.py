"""Every sh, python and cpp block of the manual runs, in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    )


def run(command, folder):
    paths = {"PATH": f"{BUILD}:{os.environ['PATH']}", "PYTHONPATH": str(BUILD / "python")}
    result = subprocess.run(
        command, cwd=folder, env=os.environ | paths, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{page.stem}-{language}")
        for page in PAGES
        for language in ("sh", "python")
        if blocks(page, language)
    ],
)
def test_examples_run(tmp_path, page, language):
    interpreter = ["bash", "-e"] if language == "sh" else [sys.executable]
    run([*interpreter, "-c", blocks(page, language)], tmp_path)


def test_an_outside_project_builds_against_the_installed_package(tmp_path):
    page = ROOT / "docs" / "cpp.md"
    (tmp_path / "CMakeLists.txt").write_text(blocks(page, "cmake"))
    (tmp_path / "example.cpp").write_text(blocks(page, "cpp"))
    run(["cmake", "--install", BUILD, "--prefix", tmp_path / "prefix"], tmp_path)
    run(["cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"], tmp_path)
    run(["cmake", "--build", "out"], tmp_path)
    run(["out/example"], tmp_path)
    assert (tmp_path / "vectors.txt").read_text().startswith("1000 32\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
