"""Vectors with their names."""

import json
import os
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._calls import Observer, Path, encode
from ._graph import Graph, graph_from
from ._names import Names

Matches = tuple[NDArray[np.int64], NDArray[np.float32]]


class Embedding:
    """A vector for each name. `e[name]` is one; `e.vectors` is all, in `e.names`' order."""

    _ids: Names | None = None
    """The objects that went in, where a name has had its side put before it."""

    def __init__(self, names: Iterable[Hashable] | Names, vectors: ArrayLike) -> None:
        self._names = names if isinstance(names, Names) else Names.of(names)
        self.vectors: NDArray[np.float32] = np.ascontiguousarray(vectors, np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(self._names.core):
            raise ValueError("vectors need one row for each name")
        self.stats: dict[str, Any] = {}
        """What --stats writes, for vectors that were just trained."""
        self._model: _core.Model | None = None

    @classmethod
    def _of_model(cls, model: _core.Model, names: Names | None = None) -> "Embedding":
        embedding = cls(names or Names(model.vectors.names), model.vectors.values())
        embedding.stats = json.loads(model.stats())
        # Refined vectors hold on to their graph, which is of no use once they have been read.
        model.vectors = embedding._native
        embedding._model = model
        return embedding

    @property
    def _native(self) -> _core.Vectors:
        return _core.Vectors(self._names.core, self.vectors)

    @property
    def names(self) -> list[Any]:
        return self._names.objects

    def __len__(self) -> int:
        return len(self.vectors)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.names)

    def __contains__(self, name: Hashable) -> bool:
        return name in self._names.index or str(name) in self._names.index

    def __getitem__(self, name: Any) -> NDArray[np.float32]:
        """One name's vector; or for a list or an array of names, a row for each."""
        if isinstance(name, Hashable):
            return np.asarray(self.vectors[self._names.row(name)])
        return self.vectors[self._names.rows(name)]

    def __repr__(self) -> str:
        return f"<warpwalk.Embedding: {len(self)} vectors of {self.vectors.shape[1]} dimensions>"

    def _named(self, matches: Matches) -> list[tuple[Any, float]]:
        return [
            (self.names[row], float(score))
            for row, score in zip(matches[0][0], matches[1][0], strict=True)
            if row >= 0
        ]

    def neighbors(self, names: Iterable[Hashable] | None = None, **options: Any) -> Matches:
        """The rows and scores of each name's exact `top` neighbours. A row of -1 is none."""
        observer = Observer(options)
        return _core.neighbors(self._native, self._names.rows(names), encode(options), observer)

    def most_similar(
        self, name: Hashable, top: int = 10, **options: Any
    ) -> list[tuple[Any, float]]:
        """The nearest names and their cosines, or dot products under `metric="dot"`."""
        return self._named(self.neighbors([name], top=top, **options))

    def _trained(self) -> "_core.Model":
        if self._model is None:
            raise ValueError("this needs a trained or saved model, not only vectors")
        return self._model

    def by_type(self) -> dict[str, "Embedding"]:
        """Each type's vectors, under the ids that went in. Two sides are "left" and "right"."""
        ids = self._ids or self._names
        return {
            kind: Embedding(ids.behind(vectors.names), vectors.values())
            for kind, vectors in self._trained().by_type()
        }

    def recommend(
        self, graph: Any, names: Iterable[Hashable] | None = None, top: int = 10, **options: Any
    ) -> Matches:
        """The rows and scores of each name's best links that `graph` does not have yet."""
        observer = Observer(options)
        if self._trained().needs_sides() and not isinstance(graph, Graph):
            options.setdefault("bipartite", True)
        known = graph_from(graph, options, observer)
        return _core.recommend(
            self._trained(), known._core, self._names.rows(names), top, encode(options), observer
        )

    def score(self, pairs: Iterable[Any]) -> NDArray[np.float64]:
        """The score that `recommend` ranks by, for pairs of names. NaN if one had no edge."""
        return _core.score_by_model(self._trained(), self._names.pairs(pairs), Observer({}))

    def save(self, path: Path, output_format: str = "auto") -> None:
        """Writes the vectors in the format that the extension names."""
        self._native.save(os.fspath(path), output_format, Observer({}))

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame(
            self.vectors, index=pd.Index(self.names, name="name", tupleize_cols=False)
        )

    def to_gensim(self) -> Any:
        """KeyedVectors. Its keys are text, because gensim takes an integer for a row."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(self._names.core.tolist(), self.vectors)
        return keyed

    def to_torch(self) -> Any:
        """A tensor that shares the vectors' memory."""
        import torch

        return torch.from_numpy(self.vectors)

    def __getstate__(self) -> dict[str, Any]:
        model = self._model
        if model is None:
            return self.__dict__
        tables = model.inputs.values(), model.contexts.values(), model.visits()
        type_names, types = model.given_types()
        return self.__dict__ | {
            "_model": tables,
            "_types": (model.sides(), type_names.tolist(), types),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        sides, type_names, types = self.__dict__.pop("_types", ((), [], ()))
        if state["_model"] is not None:
            inputs, contexts, visits = state["_model"]
            self._model = _core.Model(
                self._native,
                _core.Vectors(self._names.core, inputs),
                _core.Vectors(self._names.core, contexts),
                visits,
                np.asarray(sides, np.uint8),
                _core.Names.of(type_names),
                np.asarray(types, np.uint32),
            )


def embedding_of(vectors: _core.Vectors, names: Names | None = None) -> Embedding:
    return Embedding(names or Names(vectors.names), vectors.values())


def load_watched(path: Path, observer: Observer) -> Embedding:
    model = _core.load_model(os.fspath(path), observer)
    if model is None:
        return embedding_of(_core.read_vectors(os.fspath(path), observer))
    return Embedding._of_model(model)


def load(path: Path) -> Embedding:
    """Vectors in any format, or a saved model. Names from a file are text."""
    return load_watched(path, Observer({}))
