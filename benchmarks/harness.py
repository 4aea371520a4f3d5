"""Runs warpwalk and its peers for compare.py, and prints what they took."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
CPU = ("--device", "cpu")
THREADS = len(os.sched_getaffinity(0))


@dataclass
class Cost:
    seconds: float
    peak_mb: float | None = None


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(case: str, ours: float | None = None, peer: Cost | None = None, **more: object) -> None:
    figures = {"case": case, "seconds": ours, **more}
    if ours and peer:
        figures |= {"peer_seconds": peer.seconds, "ratio": peer.seconds / ours}
    shown = {
        key: float(f"{value:.4g}") if isinstance(value, float) else value
        for key, value in figures.items()
        if value is not None
    }
    print(json.dumps(shown), flush=True)


@dataclass
class Bench:
    build: Path
    data: Path
    interpreters: dict[str, str]
    scripts: dict[str, str]

    def ask(self, *words: object, program: str = "warpwalk") -> Any:
        command = [str(self.build / program), *map(str, words), "--quiet"]
        return json.loads(subprocess.check_output(command) or "null")

    def ours(self, *words: object, program: str = "warpwalk") -> float:
        """The whole command, from start to exit."""
        return timed(lambda: self.ask(*words, program=program))

    def in_cpp(self, feature: str, *paths: object) -> float:
        """A C++ program on the public API, from start to exit."""
        command = [str(self.build / "benchmarks/library_features"), feature, *map(str, paths)]
        return timed(lambda: subprocess.check_call(command))

    def peer(self, name: str, *words: object) -> Cost | None:
        python = self.interpreters.get(name, self.interpreters.get("all", sys.executable))
        command = [python, str(ROOT / "benchmarks/peers.py"), name, *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode == 0:
            return Cost(**json.loads(result.stdout.splitlines()[-1]))
        report(f"{name} did not run", why=result.stderr.strip().splitlines()[-1:])
        return None
