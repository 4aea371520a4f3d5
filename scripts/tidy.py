"""Runs clang-tidy on every C++ and CUDA file, or on those given, with one set of flags.

CMake's own commands cannot serve: they are nvcc's for CUDA files, and repeat the emulated ones.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]


def common_flags() -> list[str]:
    """Every include folder and definition that some C++ file is built with."""
    flags: dict[str, None] = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        if entry["file"].endswith(".cpp") and Path(entry["file"]).is_relative_to(ROOT):
            words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
            flags |= dict.fromkeys(
                w for w in words if w.startswith(("-I", "-isystem", "-DWARP", "-DHWY"))
            )
    own = [flag for flag in flags if not flag.startswith("-DHWY_DISABLED")]
    # One SIMD target says all that the others would.
    return [*own, "-std=c++20", "-DHWY_COMPILE_ONLY_EMU128", "-Wno-deprecated-declarations"]


def tidy(file: str, flags: list[str]) -> bool:
    if file.endswith(".cu"):
        flags = [*flags, "-xcuda", "--cuda-host-only", "-Wno-unknown-cuda-version"]
    result = subprocess.run(
        ["clang-tidy-22", "--quiet", file, "--", *flags], cwd=ROOT, capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    listed = subprocess.check_output(["git", "ls-files", "*.cpp", "*.cu"], cwd=ROOT, text=True)
    files = sys.argv[1:] or listed.split()
    flags = common_flags()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(lambda file: tidy(file, flags), files))
    print(f"clang-tidy: {clean} of {len(files)} files clean")
    return 0 if clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
