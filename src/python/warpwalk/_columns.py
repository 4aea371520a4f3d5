"""Columns of names, from NumPy, pandas, Polars or Arrow, as row numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Observer, comes_from
from ._names import Names


def _missing(column: Any) -> NDArray[np.bool_]:
    if comes_from(column, "pyarrow"):
        suspect = column.null_count > 0 or str(column.type) in ("float", "double")
        return np.asarray(column.is_null(nan_is_null=True) if suspect else ())
    if comes_from(column, "pandas"):
        return np.asarray(column.isna())
    values = np.asarray(column)
    return np.asarray((values != values) | (values == None if values.dtype == object else False))  # noqa: E711


def _encode_arrow(columns: Sequence[Any]) -> tuple[NDArray[Any], list[Any]]:
    import pyarrow as pa

    pieces = [chunk for column in columns for chunk in column.dictionary_encode().chunks]
    unified = pa.chunked_array(pieces).unify_dictionaries().combine_chunks()
    return unified.indices.to_numpy(), unified.dictionary.to_pylist()


def _encode(columns: Sequence[Any]) -> tuple[NDArray[Any], list[Any]]:
    """Codes for the columns laid end to end, and the name behind each code."""
    if comes_from(columns[0], "pyarrow") and columns[0].type == columns[1].type:
        return _encode_arrow(columns)
    if comes_from(columns[0], "pandas"):
        import pandas as pd

        # Columns of two types would be joined as floats, which merge large integers.
        if columns[0].dtype != columns[1].dtype:
            columns = [column.astype(object) for column in columns]
        codes, names = pd.concat(columns, ignore_index=True).factorize()
        return codes, names.tolist()
    arrays = [np.asarray(column) for column in columns]
    if arrays[0].dtype.kind == arrays[1].dtype.kind != "O":
        unique, codes = np.unique(np.concatenate(arrays), return_inverse=True)
        return codes, unique.tolist()
    values = arrays[0].tolist() + arrays[1].tolist()
    numbers = {name: code for code, name in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values)), list(numbers)


def _holds_integers(column: Any) -> bool:
    kind = str(column.type if comes_from(column, "pyarrow") else column.dtype).lower()
    return kind.startswith(("int", "uint")) and "interval" not in kind


def _batches(sources: Any, targets: Any) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """With no copy. Arrow's own conversion would import pandas, which outlasts the reading."""
    if not comes_from(sources, "pyarrow"):
        return [(np.asarray(sources), np.asarray(targets))]
    import pyarrow as pa

    batches = pa.Table.from_arrays([sources, targets], ["source", "target"]).to_batches()
    return [(np.from_dlpack(batch[0]), np.from_dlpack(batch[1])) for batch in batches]


def _key_kind(batches: list[tuple[NDArray[Any], NDArray[Any]]]) -> str:
    """NumPy's letter for the 64-bit integers that hold every value; empty if neither kind does."""
    arrays = [array for batch in batches for array in batch]
    if all(array.dtype != np.uint64 for array in arrays):
        return "i"
    return (
        "u" if all(array.dtype.kind == "u" or array.min(initial=0) >= 0 for array in arrays) else ""
    )


def _keys(values: NDArray[Any]) -> NDArray[np.uint64]:
    wide = values if values.dtype == np.uint64 else values.astype(np.int64, copy=False)
    return np.ascontiguousarray(wide).view(np.uint64)


def number_columns(
    sources: Any, targets: Any, observer: Observer
) -> tuple[NDArray[np.uint32], Names]:
    """Source, target, source, target... as rows of the names, in order of first appearance."""
    for column in (sources, targets):
        if (gaps := np.flatnonzero(_missing(column))).size:
            raise ValueError(f"row {gaps[0]} has a missing name")
    if _holds_integers(sources) and _holds_integers(targets):
        batches = _batches(sources, targets)
        if kind := _key_kind(batches):
            ends, keys = _core.number_ends(
                [(_keys(left), _keys(right)) for left, right in batches], observer
            )
            return ends, Names.of(keys.view(np.int64) if kind == "i" else keys)
    codes, names = _encode([sources, targets])
    ends, keys = _core.number_ends(
        [(_keys(codes[: len(sources)]), _keys(codes[len(sources) :]))], observer
    )
    return ends, Names.of(map(names.__getitem__, keys.tolist()))
