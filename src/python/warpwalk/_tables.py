"""Data frames, arrays and lists of rows, which the library reads by its rules for files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._calls import Options, comes_from
from ._names import plain_list

_SAMPLED_ROWS = 1000
_FEWEST_SAMPLED_ROWS = 16
_SAMPLED_CELLS = 1 << 16


def is_table(source: object) -> bool:
    return any(comes_from(source, package) for package in ("pandas", "polars", "pyarrow"))


def cell_text(value: Any) -> str:
    """As a file would have it, except that a whole number never ends in .0."""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return "" if value is None else str(value)


@dataclass
class Table:
    columns: list[Any]
    header: Sequence[Any] = ()
    index: Any = None
    has_more: bool = False
    """Whether these are only the first rows."""

    def sample(self) -> _core.FrameSample:
        count = min(_SAMPLED_ROWS, max(_FEWEST_SAMPLED_ROWS, _SAMPLED_CELLS // len(self.columns)))

        def top(column: Any) -> list[str]:
            first = column.iloc[:count] if hasattr(column, "iloc") else column[:count]
            return list(map(cell_text, plain_list(first)))

        return _core.FrameSample(
            list(map(cell_text, self.header)),
            list(map(list, zip(*map(top, self.columns), strict=True))),
            len(self.columns[0]) <= count and not self.has_more,
            [] if self.index is None else top(self.index),
        )

    def options_for(self, options: Options, roles: Sequence[str]) -> Options:
        """The library knows a column by its text or its number, but a frame's may have any name."""
        changed: Options = {}
        texts = list(map(cell_text, self.header))
        for role in roles:
            if (name := options.get(role)) is None:
                continue
            if cell_text(name) in texts:
                changed[role] = str(texts.index(cell_text(name)) + 1)
            elif all(isinstance(column, str) for column in self.header):
                changed[role] = str(name)
            else:
                raise ValueError(f"{role}={name!r} is not a column; they are {list(self.header)}")
        # Only words can head a list of rows, and ("u", "v") is an edge.
        if not self.header and options.get("header") is None:
            first = [column[0] for column in self.columns]
            are_words = all(isinstance(cell, str) and len(cell) != 1 for cell in first)
            changed["header"] = None if are_words and len(self.columns[0]) > 1 else False
        return options | changed

    def column(self, place: int, first_row: int) -> Any:
        """With weights beside them in one array, whole numbers have become floats."""
        column = self.columns[place][first_row:] if first_row else self.columns[place]
        if isinstance(column, np.ndarray) and column.dtype.kind == "f":
            whole = np.all(np.abs(column) <= 2**53) and np.all(column % 1 == 0)
            return column.astype(np.int64) if whole else column
        return column


def _from_pandas(frame: Any) -> Table:
    if not hasattr(frame, "columns"):
        frame = frame.to_frame("weight" if frame.name is None else frame.name)
    # An index with a name is a column like any other, as it is in the frame's file.
    named = any(name is not None and name not in frame.columns for name in frame.index.names)
    if named:
        frame = frame.reset_index(allow_duplicates=True)
    columns = [column for _, column in frame.items()]
    return Table(columns, list(frame.columns), None if named else frame.index)


def _from_rows(source: Any, what: str) -> Table:
    rows = list(source)
    # Text in a row's place would be read a character at a time.
    if any(isinstance(row, str | bytes) or len(row) != len(rows[0]) for row in rows):
        raise ValueError(f"{what}, and all rows have the same length")
    header = list(getattr(rows[0], "_fields", ())) if rows else []
    if rows and isinstance(rows[0], Mapping):
        header = list(rows[0])
        rows = [[row.get(name) for name in header] for row in rows]
    columns = [np.fromiter(column, object, len(rows)) for column in zip(*rows, strict=True)]
    return Table(columns, header)


def table_of(source: Any, what: str) -> Table:
    """`what` says what a row should be, for the error if it is not."""
    if comes_from(source, "pandas"):
        table = _from_pandas(source)
    elif is_table(source):
        header = list(source.column_names if comes_from(source, "pyarrow") else source.columns)
        table = Table([source[name] for name in header], header)
    elif isinstance(source, np.ndarray) and source.dtype.names:
        table = Table([source[name] for name in source.dtype.names], source.dtype.names)
    elif isinstance(source, np.ndarray):
        if source.ndim != 2 or (len(source) == 2 and source.shape[1] > 3):
            raise ValueError(f"{what}, in a row of its own; transpose an edge_index")
        table = Table(list(np.asarray(source).T))
    else:
        table = _from_rows(source, what)
    if not table.columns or len(table.columns[0]) == 0:
        raise ValueError("the table has no rows")
    return table
