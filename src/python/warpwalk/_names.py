"""Users' names are any hashable objects; the library knows them by their text."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


def text_of(name: Hashable) -> str:
    return str(name)


def plain_list(values: Iterable[Any]) -> list[Any]:
    """Python's own objects, from an array, a series or any iterable."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


class Names:
    """The library's names, and the objects that they stand for, which are listed on demand."""

    def __init__(self, core: _core.Names, objects: Iterable[Any] | None = None) -> None:
        self.core = core
        self._objects = core if objects is None else objects

    @classmethod
    def of(cls, objects: Iterable[Hashable]) -> "Names":
        """Raises ValueError if two objects, such as 1 and "1", have the same text."""
        if isinstance(objects, np.ndarray) and objects.dtype.kind in "iu":
            keys = objects.astype(np.uint64)
            return cls(_core.Names.of_integers(keys, objects.dtype.kind == "i"), objects)
        listed = plain_list(objects)
        return cls(_core.Names.of([text_of(name) for name in listed]), listed)

    @cached_property
    def objects(self) -> list[Any]:
        return plain_list(self._objects)  # type: ignore[arg-type]

    @cached_property
    def index(self) -> dict[Any, int]:
        return {name: row for row, name in enumerate(self.objects)}

    def row(self, name: Hashable) -> int:
        """Raises KeyError, with the closest names. A name from a file answers to a number."""
        if name in self.index:
            return self.index[name]
        if text_of(name) in self.index:
            return self.index[text_of(name)]
        try:
            return self.core.rows([text_of(name)])[0]
        except ValueError as error:
            raise KeyError(str(error)) from None

    def behind(self, core: _core.Names) -> "Names":
        """Other names, which stand for these objects wherever they have the same text."""
        objects = dict(zip(self.core.tolist(), self.objects, strict=True))
        return Names(core, [objects.get(text, text) for text in core.tolist()])

    def _row_on(self, side: str, name: Hashable) -> int:
        prefixed = self.index.get(f"{side}:{name}")
        return self.row(name) if prefixed is None else prefixed

    def rows(self, names: Iterable[Hashable] | None) -> NDArray[np.uint32]:
        if names is None:
            return np.arange(len(self.core), dtype=np.uint32)
        listed = [names] if isinstance(names, str) else plain_list(names)
        return np.array([self.row(name) for name in listed], dtype=np.uint32)

    def pairs(self, pairs: Any) -> list[list[int]]:
        # A frame's own array would have one type for both columns, and floats merge large integers.
        if hasattr(pairs, "columns"):
            header = getattr(pairs, "column_names", pairs.columns)
            pairs = zip(*(plain_list(pairs[name]) for name in header), strict=True)
        listed = plain_list(pairs)
        if any(isinstance(pair, str) for pair in listed):
            raise ValueError("each pair is two names")
        return [
            [self._row_on("left", source), self._row_on("right", target)]
            for source, target in listed
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Names.of, (self.objects,)
