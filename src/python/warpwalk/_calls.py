"""What every call into the library needs: its options as JSON, and someone to watch it."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Options = dict[str, Any]
Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Progress:
    """What `callback` is given. An exception from it stops the run, and is raised again."""

    fraction: float
    seconds_left: float
    items_per_second: float
    unit: str
    loss: float


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{value!r} cannot be an option's value")


def encode(options: Options) -> str:
    """None leaves an option at its default."""
    given = {"threads" if name == "workers" else name: value for name, value in options.items()}
    return json.dumps(
        {name: value for name, value in given.items() if value is not None}, default=_plain
    )


def take(options: Options, names: list[str]) -> Options:
    """Moves the named options out. Every step uses `threads`, so that one is copied."""
    taken = {name: options.pop(name) for name in names if name in options}
    return taken | {name: options[name] for name in ("threads", "workers") if name in options}


class Observer:
    """Shows notes and progress in a terminal or a notebook, and passes progress to the callback."""

    def __init__(self, options: Options) -> None:
        quiet = options.pop("quiet", None)
        self._shown = (
            (sys.stderr.isatty() or "ipykernel" in sys.modules) if quiet is None else not quiet
        )
        self._callback: Callable[[Progress], object] | None = options.pop("callback", None)
        self.notes: list[str] = []

    def note(self, text: bytes) -> None:
        self.notes.append(text.decode(errors="replace"))
        if self._shown:
            print(f"\r{self.notes[-1]}", file=sys.stderr)

    def progress(self, *figures: Any) -> None:
        now = Progress(*figures)
        if self._shown:
            print(
                f"\r{now.fraction:6.1%}  {now.items_per_second / 1e6:.2f} M {now.unit}/s"
                f"  loss {now.loss:.3f}  {now.seconds_left:.0f} s left ",
                end="" if now.fraction < 1 else "\n",
                file=sys.stderr,
                flush=True,
            )
        if self._callback is not None:
            self._callback(now)


def comes_from(value: object, package: str) -> bool:
    """Whether a value's class, or a base of it, is that package's. It imports nothing."""
    return any(base.__module__.partition(".")[0] == package for base in type(value).__mro__)
