"""Parquet for the library's readers and writers, through pyarrow."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from . import _core
from ._calls import Observer, encode
from ._graph import ROLES, from_table
from ._names import Names
from ._tables import Table, table_of

_SAMPLED_ROWS = 1000
_VALUES_PER_GROUP = 1 << 23


def _batches(files: list[str], rows: int, columns: list[str] | None = None) -> Iterator[Any]:
    for file in files:
        for batch in pyarrow.parquet.ParquetFile(file).iter_batches(rows, columns=columns):
            yield batch.select(columns) if columns else batch


def _read_columns(files: list[str], columns: list[str]) -> Any:
    """A batch at a time, and with text encoded as it comes, so that repeated names take no room."""
    pieces = []
    for batch in _batches(files, 1 << 20, columns):
        textual = [
            pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
            for column in batch
        ]
        encoded = [
            column.dictionary_encode() if text else column
            for column, text in zip(batch, textual, strict=True)
        ]
        pieces.append(pa.record_batch(encoded, names=columns))
    return pa.Table.from_batches(pieces)


class _Collector(Observer):
    """Keeps the warnings for the library, which knows who is listening."""

    def __init__(self) -> None:
        super().__init__({"quiet": True})
        self.warnings: list[str] = []

    def warn(self, text: bytes) -> None:
        self.warnings.append(text.decode(errors="replace"))


def read_graph(
    files: list[str], settings: str, threads: int
) -> tuple[_core.Graph, tuple[list[str], list[str]]]:
    options = {
        name: value
        for name, value in json.loads(settings).items()
        if value not in ("", "auto", None)
    } | {"threads": threads}
    observer = _Collector()
    try:
        first = next(_batches(files, _SAMPLED_ROWS), None)
        if first is None:
            raise ValueError("there is no edge in it")
        top = table_of(first, "")
        top.has_more = sum(pyarrow.parquet.read_metadata(file).num_rows for file in files) > len(
            first
        )
        plan = _core.plan_edges(top.sample(), encode(top.options_for(options, ROLES)), observer)
        used = {*plan.ends, plan.weight, plan.direction} if plan.ends else range(len(top.header))
        read = _read_columns(files, [name for i, name in enumerate(top.header) if i in used])
        columns = [read[name] if i in used else None for i, name in enumerate(top.header)]
        graph = from_table(Table(columns, top.header), plan, options, observer)
    except (ValueError, TypeError, KeyError, OSError) as error:
        raise ValueError(f"{files[0]}: {error}") from None
    return graph._core, ([f"{len(files)} Parquet files", *observer.notes], observer.warnings)


def write_vectors(vectors: _core.Vectors, descriptor: int) -> None:
    names = vectors.names.tolist()
    width = vectors.values(0, 1).shape[1]
    schema = pa.schema({"name": pa.string(), "vector": pa.list_(pa.float32(), width)})
    step = 1 + _VALUES_PER_GROUP // width
    with (
        open(descriptor, "wb", closefd=False) as file,
        pyarrow.parquet.ParquetWriter(file, schema, use_dictionary=False) as writer,
    ):
        for first in range(0, len(names), step):
            rows = pa.FixedSizeListArray.from_arrays(vectors.values(first, step).ravel(), width)
            writer.write_table(pa.table([names[first : first + step], rows], schema=schema))


def read_vectors(path: str) -> _core.Vectors:
    table = pyarrow.parquet.read_table(path)
    if table.num_columns < 2 or any(column.null_count for column in table.columns):
        raise ValueError(f"{path}: expected a column of names and then the vectors, with no gaps")
    columns = [
        np.stack(column.to_numpy()) if pa.types.is_nested(column.type) else column
        for column in table.columns[1:]
    ]
    return _core.Vectors(
        Names.of(table.column(0)).core, np.column_stack(columns).astype(np.float32)
    )
