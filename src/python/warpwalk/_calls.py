"""What every call into the library needs: its options as JSON, and someone to watch it."""

import json
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np

Options = dict[str, Any]
Path = str | os.PathLike[str]


class InputWarning(UserWarning):
    """The input was read in a way that may not be the one that you meant."""


@dataclass(frozen=True)
class Progress:
    """What `callback` is given. An exception from it stops the run, and is raised again."""

    fraction: float
    seconds_left: float
    items_per_second: float
    unit: str
    loss: float
    phase: str = "training"
    """Each phase, such as "reading" or "training", goes from 0 to 1."""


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


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and not stream.closed and stream.isatty()


class Observer:
    """Shows notes and progress in a terminal or a notebook, and passes progress to the callback."""

    def __init__(self, options: Options) -> None:
        quiet = options.pop("quiet", None)
        watched = "ipykernel" in sys.modules or _is_terminal(sys.stderr)
        self._shown = watched if quiet is None else not quiet
        self._callback: Callable[[Progress], object] | None = options.pop("callback", None)
        self._line_width = 0
        self.notes: list[str] = []

    def _show(self, text: str, *, stays: bool) -> None:
        """Replaces the line of progress. A closed or broken stream must not end the run."""
        if self._shown and sys.stderr is not None:
            with suppress(OSError, ValueError):
                line = f"\r{text:{self._line_width}}"
                print(line, end="\n" if stays else "", file=sys.stderr, flush=True)
        self._line_width = 0 if stays else len(text)

    def note(self, text: bytes) -> None:
        self.notes.append(text.decode(errors="replace"))
        self._show(self.notes[-1], stays=True)

    def warn(self, text: bytes) -> None:
        self.notes.append(text.decode(errors="replace"))
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(self.notes[-1], InputWarning, stacklevel=level)

    def progress(self, text: str, *figures: Any) -> None:
        now = Progress(*figures)
        self._show(text, stays=now.fraction == 1)
        if self._callback is not None:
            self._callback(now)


def comes_from(value: object, package: str) -> bool:
    """Whether a value's class, or a base of it, is that package's. It imports nothing."""
    return any(base.__module__.partition(".")[0] == package for base in type(value).__mro__)
