"""Knowledge graphs."""

import json
import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Observer, Options, Path, encode, take
from ._columns import number_columns
from ._embedding import Embedding, embedding_of
from ._names import Names, text_of
from ._tables import is_table, table_of

_PARTS = ("head", "relation", "tail")
_READING = [*_PARTS, "delimiter", "header", "comments"]


def _triples(
    source: Any, reading: Options, observer: Observer
) -> tuple[_core.KnowledgeGraph, Names | None, Names | None]:
    if isinstance(source, str | os.PathLike):
        return _core.read_triples(os.fspath(source), encode(reading), observer), None, None
    table = table_of(source, "a triple is a head, a relation and a tail")
    plan = _core.plan_triples(table.sample(), encode(table.options_for(reading, _PARTS)))
    columns = [table.column(place, plan.first_row) for place in plan.ends]
    ends, entities = number_columns(columns[0], columns[2], observer)
    links, relations = number_columns(columns[1], columns[1], observer)
    rows = np.column_stack([ends[::2], links[::2], ends[1::2]])
    return _core.make_triples(entities.core, relations.core, rows, observer), entities, relations


def _sets_of(known: Any) -> list[Any]:
    """One set of triples, or several, as a list of sets."""
    if isinstance(known, str | os.PathLike | np.ndarray) or is_table(known):
        return [known]
    listed = list(known)
    first = listed[0] if listed else None
    is_triple = isinstance(first, list | tuple) and any(np.isscalar(part) for part in first)
    return [listed] if is_triple else listed


@dataclass
class TransE:
    """Vectors under which head + relation lies close to tail."""

    entities: Embedding
    relations: Embedding
    norm: int
    known: NDArray[np.uint32] = field(repr=False)
    """The training triples, as rows of the two tables."""
    stats: dict[str, Any] = field(repr=False)

    @property
    def _native(self) -> _core.TransEModel:
        return _core.TransEModel(
            self.entities._native, self.relations._native, self.norm, self.known.ravel()
        )

    def evaluate(self, test: Any, known: Any = (), **options: Any) -> dict[str, Any]:
        """Filtered MRR, mean rank and Hits. `known` is a set of other true triples, or several."""
        observer, reading = Observer(options), take(options, _READING)
        asked, *filters = (
            _triples(source, reading, observer)[0] for source in (test, *_sets_of(known))
        )
        return dict(
            json.loads(
                _core.evaluate_triples(self._native, asked, filters, encode(options), observer)
            )
        )

    def predict(
        self,
        head: Hashable = None,
        relation: Hashable = None,
        tail: Hashable = None,
        *,
        top: int = 10,
        known: Any = (),
        **options: Any,
    ) -> list[tuple[Any, float]]:
        """The best new names for the one part that is not given, with their distances."""
        observer = Observer(options)
        query = (head, relation, tail)
        filters = [_triples(source, {}, observer)[0] for source in _sets_of(known)]
        texts = ["" if part is None else text_of(part) for part in query]
        found = _core.predict(self._native, texts, top, filters, encode(options), observer)
        asked = texts.index("")
        names = (self.relations if asked == 1 else self.entities).names
        return [(names[rows[asked]], distance) for rows, distance in found]

    def save(self, folder: Path, output_format: str = "auto", *, overwrite: bool = False) -> None:
        """`overwrite` also replaces files that are no part of a model that warpwalk wrote."""
        self._native.save(os.fspath(folder), output_format, overwrite, Observer({}))


def _wrap(
    model: _core.TransEModel, entities: Names | None = None, relations: Names | None = None
) -> TransE:
    tables = embedding_of(model.entities, entities), embedding_of(model.relations, relations)
    return TransE(*tables, model.norm, model.known().reshape(-1, 3), json.loads(model.stats()))


def transe(triples: Any, valid: Any = None, **options: Any) -> TransE:
    """`warpwalk transe`, on a path, a table, or rows of head, relation and tail."""
    observer, reading = Observer(options), take(options, _READING)
    graph, entities, relations = _triples(triples, reading, observer)
    held_out = None if valid is None else _triples(valid, reading, observer)[0]
    return _wrap(
        _core.train_transe(graph, held_out, encode(options), observer), entities, relations
    )


def load_transe(path: Path) -> TransE:
    """The folder that `warpwalk transe` wrote, or its checkpoint."""
    return _wrap(_core.load_transe(os.fspath(path), Observer({})))
