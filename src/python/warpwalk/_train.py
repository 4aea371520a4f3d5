"""Walks, node vectors and whole-graph vectors."""

import csv
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Observer, Options, encode, take
from ._embedding import Embedding, embedding_of
from ._graph import graph_from
from ._names import Names, text_of


@contextmanager
def _as_files(options: Options) -> Iterator[dict[str, Any]]:
    """Moves `init` and `walks` from memory to files. Yields the walks' names by their text."""
    seen: dict[str, Any] = {}
    with (
        NamedTemporaryFile(suffix=".safetensors") as start,
        NamedTemporaryFile("w", suffix=".csv", encoding="utf-8") as text,
    ):
        if isinstance(options.get("init"), Embedding):
            options["init"].save(start.name)
            options["init"] = start.name
        if not isinstance(options.get("walks", ""), str | os.PathLike | None):
            writer = csv.writer(text, quoting=csv.QUOTE_ALL)
            for walk in options["walks"]:
                if isinstance(walk, str):
                    raise ValueError("each walk is a list of names, not one string")
                named = [(text_of(name), name) for name in walk]
                seen.update(named)
                writer.writerow(label for label, _ in named)
            text.flush()
            options["walks"] = text.name
        yield seen


def node2vec(graph: Any = None, **options: Any) -> Embedding:
    """A vector for each node: `warpwalk train`.

    The usual options are dimensions=128, walk_length=80, num_walks=10, window_size=10, p=1, q=1,
    seed, device and threads. `fast=True` takes a fraction of the time, and `refine=False` gives the
    plain method. `walks` trains on given sequences or a file of them, and `init` starts from a file
    or an Embedding.
    """
    if graph is None and options.get("walks") is None:
        raise TypeError("give a graph, or walks")
    observer = Observer(options)
    read = None if graph is None else graph_from(graph, options, observer)
    start = options.get("init")
    core = None if read is None else read._core
    # The start goes through a file of vectors, which has no sides.
    if core and isinstance(start, Embedding) and start._model and options.get("walks") is None:
        core = start._model.rename(core)
    with _as_files(options) as seen:
        sequences = os.fspath(options.pop("walks", None) or "")
        model = _core.train(core, sequences, encode(options), observer)
    if read is not None:
        renamed = start is not None and model.sides().size > 0
        embedding = Embedding._of_model(
            model, read._ids.behind(model.vectors.names) if renamed else read._names
        )
        embedding._ids = read._ids
        return embedding
    names = model.vectors.names
    return Embedding._of_model(
        model, Names(names, [seen[text] for text in names.tolist()] if seen else None)
    )


def deepwalk(graph: Any, **options: Any) -> Embedding:
    """node2vec with p = q = 1."""
    if options.keys() & {"p", "q"}:
        raise TypeError("DeepWalk has no p or q; node2vec takes them")
    return node2vec(graph, **options)


def walks(graph: Any, **options: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """A row for each walk, and the names that its numbers stand for. -1 follows a dead end."""
    observer = Observer(options)
    read = graph_from(graph, options, observer)
    if len(read._names.core) >= 2**31:
        raise ValueError("the graph has too many nodes for an array of walks; use `warpwalk walk`")
    return _core.walks(read._core, encode(options), observer).view(np.int32), read.names


def plan_memory(
    nodes: int,
    edges: int,
    host_bytes: int,
    device_bytes: int = 0,
    *,
    directed: bool = False,
    weighted: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """The plan of `train --dry-run` for such a graph and machine; a CPU if no device bytes."""
    arcs = edges if directed else 2 * edges
    return dict(
        json.loads(
            _core.plan_memory(
                nodes, arcs, weighted, directed, host_bytes, device_bytes, encode(options)
            )
        )
    )


def _collection(
    source: Any, options: Options, observer: Observer
) -> tuple[_core.Collection, Names | None]:
    if isinstance(source, str | os.PathLike):
        own = ["graph_column", "edge_label", "node_labels", "subgraphs"]
        reading = take(options, own + _core.reading_options())
        return _core.read_collection(os.fspath(source), encode(reading), observer), None
    members = list(source.values() if isinstance(source, dict) else source)
    silent = Observer({"quiet": True})
    key = options.pop("node_label", None)
    labels = (
        [text_of(data[key]) for graph in members for _, data in graph.nodes(data=True)]
        if key
        else []
    )
    cores = [
        graph_from(graph, {"weighted": False, "threads": 1}, silent)._core for graph in members
    ]
    names = Names.of(source if isinstance(source, dict) else np.arange(len(members)))
    return _core.make_collection(cores, labels), names


def graphs(collection: Iterable[Any] | str | os.PathLike[str], **options: Any) -> Embedding:
    """A vector for each whole graph: `warpwalk graphs`.

    The collection is a path, or a list or dict of graphs; `node_label` names a NetworkX attribute.
    `checkpoint` saves the model, and `model` embeds in the space of a saved one.
    """
    observer = Observer(options)
    read, names = _collection(collection, options, observer)
    options.setdefault("init", options.pop("model", None))
    vectors, stats = _core.embed_graphs(read, encode(options), observer)
    embedding = embedding_of(vectors, names)
    embedding.stats = json.loads(stats)
    return embedding


def wl_kernel(
    collection: Iterable[Any] | str | os.PathLike[str], **options: Any
) -> NDArray[np.float32]:
    """The Weisfeiler-Lehman subtree kernel of a collection, as for `graphs`."""
    observer = Observer(options)
    read, _ = _collection(collection, options, observer)
    return _core.wl_kernel(read, encode(options), observer).values()
