"""Graphs from files and from other libraries."""

import json
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._calls import Observer, Options, Path, encode, take
from ._edges import Edges, edges_of_graph, edges_of_table
from ._names import Names, plain_list, text_of
from ._tables import Table, cell_text, table_of

ROLES = ("source", "target", "weight")
_FOR_ANY_GRAPH = {
    "directed",
    "weighted",
    "min_weight",
    "missing_weight",
    "count_repeats",
    "bipartite",
    "node_list",
    "node_types",
    "threads",
    "workers",
}
_FOR_TABLES = {*ROLES, "header", "format"}


class Graph:
    """A graph that has been read once, to be used many times."""

    def __init__(
        self, core: _core.Graph, names: Names | None = None, ids: Names | None = None
    ) -> None:
        self._core = core
        self._names = names or Names(core.names)
        self._ids = ids or self._names
        self._decisions: Sequence[str] = ()

    @property
    def names(self) -> list[Any]:
        """The nodes, in the order of the rows."""
        return self._names.objects

    @property
    def types(self) -> list[str]:
        """Each node's type, or its side as "left" or "right". Empty if there is neither."""
        names, rows = self._core.types()
        return list(map(names.tolist().__getitem__, rows.tolist()))

    def info(self) -> dict[str, Any]:
        """What `warpwalk info --json` prints, and under "decisions" how the graph was read."""
        return dict(json.loads(self._core.info())) | {"decisions": list(self._decisions)}

    def __repr__(self) -> str:
        info = self.info()
        facts = [
            f"{info['nodes']} nodes, {info['edges']} edges",
            "directed" if info["directed"] else "undirected",
            "weighted" if info["weighted"] else "unweighted",
            *["bipartite"] * info["bipartite"],
        ]
        said = [line for line in self._decisions if not line.startswith(facts[0])]
        return f"<warpwalk.Graph: {'; '.join([', '.join(facts), *said])}>"

    def save(self, path: Path) -> None:
        """Writes the binary graph if the name ends in .wwg, and else an edge list."""
        self._core.save(os.fspath(path), Observer({}))


def _refuse_others(options: Options, known: set[str]) -> None:
    for name in options.keys() - known:
        raise TypeError(f"{name} does not apply to this kind of graph")


def _from_edges(edges: Edges, options: Options, observer: Observer) -> Graph:
    settings = edges.declared | options
    ignored = settings.get("weighted") is False and "min_weight" not in settings
    unused = ignored or settings.get("count_repeats")
    weights = np.ascontiguousarray(() if unused else edges.weights, np.float64)
    ends = np.ascontiguousarray(edges.ends, np.uint32).ravel()
    core = _core.make_graph(edges.names.core, ends, weights, encode(settings), observer)
    renamed = len(core.names) != len(edges.names.core) or "node_list" in settings
    return Graph(core, None if renamed else edges.names, edges.ids or edges.names)


def _from_matrix(
    table: Table, plan: _core.FramePlan, options: Options, observer: Observer
) -> Graph:
    columns = [table.column(place, plan.first_row) for place in range(len(table.columns))]
    labels = plain_list(
        columns.pop(0) if plan.labels_in_column else table.index if plan.labels_in_index else ()
    )
    cells = np.ascontiguousarray(np.array([np.asarray(column, np.float64) for column in columns]).T)
    core = _core.make_matrix_graph(
        plan, list(map(cell_text, labels)), cells, encode(options), observer
    )
    given = [*table.header, *labels] or range(max(cells.shape))
    ids = Names.of({text_of(name): name for name in given if text_of(name)}.values())
    return Graph(core, ids.behind(core.names), ids)


def from_table(table: Table, plan: _core.FramePlan, options: Options, observer: Observer) -> Graph:
    shared = {name: value for name, value in options.items() if name not in _FOR_TABLES}
    if not plan.ends:
        return _from_matrix(table, plan, shared, observer)
    return _from_edges(edges_of_table(table, plan, options, observer), shared, observer)


def _from_memory(source: Any, options: Options, observer: Observer) -> Graph:
    options = {name: value for name, value in options.items() if value is not None}
    if "weight" in options:
        options.setdefault("weighted", True)
    if edges := edges_of_graph(source, options, observer):
        _refuse_others(options, _FOR_ANY_GRAPH)
        return _from_edges(edges, options, observer)
    _refuse_others(options, _FOR_ANY_GRAPH | _FOR_TABLES)
    table = table_of(source, "each edge is a source, a target and perhaps a weight")
    plan = _core.plan_edges(table.sample(), encode(table.options_for(options, ROLES)), observer)
    return from_table(table, plan, options, observer)


def _with_types(graph: Graph, types: Any, observer: Observer) -> _core.Graph:
    nodes, kinds = zip(*types.items(), strict=True)
    classes = {kind: row for row, kind in enumerate(dict.fromkeys(kinds))}
    pairs = [[row, classes[kind]] for row, kind in enumerate(kinds)]
    labels = _core.Labels(Names.of(nodes).core, Names.of(classes).core, pairs)
    return _core.with_node_types(graph._core, labels, observer)


def build_graph(source: Any, options: Options, observer: Observer) -> Graph:
    # As in NetworkX, no attribute for the weights means no weights.
    if options.get("weight", "") is None:
        if options.get("weighted"):
            raise ValueError("weight=None and weighted=True contradict each other")
        options["weighted"] = False
    types = options.pop("node_types") if hasattr(options.get("node_types"), "items") else None
    earlier_notes = len(observer.notes)
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if (
        isinstance(paths, list)
        and paths
        and all(isinstance(path, str | os.PathLike) for path in paths)
    ):
        for role in ROLES:
            options[role] = str(options.get(role) or "")
        graph = Graph(_core.read_graph(list(map(os.fspath, paths)), encode(options), observer))
    else:
        graph = _from_memory(source, options, observer)
    if types is not None:
        graph._core = _with_types(graph, types, observer)
    graph._decisions = observer.notes[earlier_notes:]
    return graph


def graph_from(source: Any, options: Options, observer: Observer) -> Graph:
    """Takes the reading options out of `options`."""
    if isinstance(source, Graph):
        if "weight" in options:
            raise TypeError("this graph has been read already; give weight to read_graph")
        return source
    return build_graph(source, take(options, _core.reading_options()), observer)


def read_graph(source: Any, /, **options: Any) -> Graph:
    """A graph from paths, NetworkX, igraph, SciPy, pandas, Polars, Arrow, PyG or rows of edges."""
    return build_graph(source, options, Observer(options))


def generate(model: str, **options: Any) -> tuple[Graph, dict[int, int]]:
    """An er, sbm, pa or rmat graph of `nodes` and `edges`, and for sbm its communities."""
    observer = Observer(options)
    core, communities = _core.generate(encode(options | {"model": model}), observer)
    return Graph(core, Names(core.names, np.arange(len(core.names)))), dict(enumerate(communities))
