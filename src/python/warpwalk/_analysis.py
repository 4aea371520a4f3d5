"""Evaluation, clustering, tuning and the report. Scores are the dicts that --json prints."""

import json
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Observer, Options, Path, encode
from ._embedding import Embedding, load_watched
from ._graph import Graph, graph_from
from ._names import Names, plain_list

Scores = dict[str, Any]


def _embedding(vectors: Embedding | Path, observer: Observer) -> Embedding:
    return vectors if isinstance(vectors, Embedding) else load_watched(vectors, observer)


def _labels(labels: Any, rows: Names, options: Options, observer: Observer) -> _core.Labels:
    """From a path, a mapping of names to a label or a list of them, or a label for each row."""
    if isinstance(labels, str | os.PathLike):
        columns = [str(options.pop(name, "")) for name in ("label_column", "name_column")]
        return _core.read_labels(os.fspath(labels), columns, observer)
    items = (
        labels.items()
        if hasattr(labels, "items")
        else zip(rows.objects, plain_list(labels), strict=True)
    )
    names: dict[Any, int] = {}
    classes: dict[Any, int] = {}
    pairs = [
        [names.setdefault(name, len(names)), classes.setdefault(label, len(classes))]
        for name, given in items
        for label in (given if isinstance(given, list | set | frozenset) else [given])
        if label is not None and label == label
    ]
    return _core.Labels(Names.of(names).core, Names.of(classes).core, pairs)


def _optional_labels(
    labels: Any, rows: Names, options: Options, observer: Observer
) -> _core.Labels | None:
    return None if labels is None else _labels(labels, rows, options, observer)


def _pairs(pairs: Any, graph: Graph, observer: Observer) -> list[list[int]]:
    if isinstance(pairs, str | os.PathLike):
        return _core.read_pairs(os.fspath(pairs), graph._core.names, observer)
    return graph._names.pairs(pairs)


def evaluate_nodes(vectors: Embedding | Path, labels: Any, **options: Any) -> Scores:
    """Micro and macro F1. `labels` is a path, a mapping from names, or a label for each row."""
    observer = Observer(options)
    embedding = _embedding(vectors, observer)
    truth = _labels(labels, embedding._names, options, observer)
    return dict(
        json.loads(_core.evaluate_nodes(embedding._native, truth, encode(options), observer))
    )


def evaluate_graphs(
    vectors: Embedding | Path, labels: Any, seed: int = 0, threads: int = 0, **options: Any
) -> Scores:
    """Stratified 10-fold accuracy of classifying whole graphs."""
    observer = Observer(options)
    embedding = _embedding(vectors, observer)
    truth = _labels(labels, embedding._names, options, observer)
    for name in options:
        raise TypeError(f"unexpected option '{name}'")
    return dict(
        json.loads(_core.evaluate_graphs(embedding._native, truth, seed, threads, observer))
    )


def evaluate_links(graph: Any, test: Any = None, **options: Any) -> Scores:
    """Holds out links, or those in `test`, trains on the rest, and scores beside baselines."""

    def run() -> Scores:
        observer = Observer(options)
        read = graph_from(graph, options, observer)
        pairs = [] if test is None else _pairs(test, read, observer)
        return dict(json.loads(_core.evaluate_links(read._core, pairs, encode(options), observer)))

    if not options.get("save_split"):
        return run()
    return _core.with_split_planned(os.fspath(options["save_split"]), run)


def split_links(
    graph: Graph, test_share: float = 0.5, seed: int = 0
) -> tuple[Graph, list[tuple[Any, Any]]]:
    """The graph to train on, with every component still connected, and the pairs held out."""
    train, test = _core.split_links(graph._core, test_share, seed, Observer({}))
    return Graph(train, graph._names, graph._ids), [
        (graph.names[a], graph.names[b]) for a, b in test
    ]


def overlap(
    graph: Any, pairs: Iterable[Any] | Path, score: str = "adamic-adar"
) -> NDArray[np.float64]:
    """Scores pairs by their neighbourhoods' overlap, as `recommend --pairs --score` does."""
    observer = Observer({})
    read = graph_from(graph, {}, observer)
    return _core.score_by_overlap(read._core, _pairs(pairs, read, observer), score, observer)


def cluster(
    vectors: Embedding | Path | None = None, graph: Any = None, labels: Any = None, **options: Any
) -> tuple[dict[Any, int], Scores]:
    """Each name's cluster, and their scores: k-means on `vectors`, or spectral on a graph alone.

    A name with a zero vector, or a node with no edge, is in no cluster.
    """
    observer = Observer(options)
    read = None if graph is None else graph_from(graph, options, observer)
    embedding = None if vectors is None else _embedding(vectors, observer)
    owner = read if embedding is None else embedding
    if owner is None:
        raise TypeError("give vectors, or a graph")
    truth = _optional_labels(labels, owner._names, options, observer)
    native = None if embedding is None else embedding._native
    found, scores = _core.cluster(
        native, None if read is None else read._core, truth, encode(options), observer
    )
    placed = zip(owner.names, found, strict=True)
    return {name: own for name, own in placed if own != _core.NO_CLUSTER}, json.loads(scores)


def tune(graph: Any, labels: Any = None, **options: Any) -> Scores:
    """Searches `p_values` and `q_values` against labels, or else against held-out links."""
    if options.keys() & {"p", "q"}:
        raise TypeError("give p_values and q_values, the lists to search")
    observer = Observer(options)
    read = graph_from(graph, options, observer)
    truth = _optional_labels(labels, read._names, options, observer)
    return dict(json.loads(_core.tune(read._core, truth, encode(options), observer)))


def report(
    vectors: Embedding | Path, path: Path, graph: Any = None, labels: Any = None, **options: Any
) -> None:
    """Writes one HTML page with a map of the vectors."""

    def write() -> None:
        observer = Observer(options)
        embedding = _embedding(vectors, observer)
        read = None if graph is None else graph_from(graph, options, observer)._core
        truth = _optional_labels(labels, embedding._names, options, observer)
        stats = json.dumps(embedding.stats) if embedding.stats else ""
        _core.report(
            embedding._native, os.fspath(path), read, truth, stats, encode(options), observer
        )

    _core.as_one_job(os.fspath(path), write)
