"""The edges of other libraries' graphs, and of tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._calls import Observer, Options, comes_from
from ._columns import number_columns
from ._names import Names
from ._tables import Table, table_of


@dataclass
class Edges:
    ends: NDArray[Any]
    names: Names
    weights: Any = ()
    declared: Options = field(default_factory=dict)
    ids: Names | None = None
    """The nodes' own ids, if the names have their side before them."""


def _left_to_right(
    ends: NDArray[Any], names: Names, sides: list[Any], attribute: str
) -> NDArray[Any]:
    """Turns each edge of a graph with two sides so that its source is on the left."""
    pairs = ends.reshape(-1, 2)
    kinds = sorted(set(sides), key=lambda side: (bool(side), str(side)))
    if len(kinds) > 2:
        raise ValueError(f"the node attribute {attribute!r} has more than two values")
    is_right = np.array([side != kinds[0] for side in sides], bool)
    pairs = np.where(is_right[pairs[:, :1]], pairs[:, ::-1], pairs)
    if (both := np.intersect1d(pairs[:, 0], pairs[:, 1])).size:
        raise ValueError(
            f"the node {names.objects[both[0]]!r} would be on both sides; give every node the"
            f" attribute {attribute!r}, 0 or 1, so that each edge joins the two"
        )
    return pairs


def _filled(weights: list[Any], options: Options) -> Any:
    """As in GraphML, an edge with no weight among others that have one weighs 1."""
    if all(weight is None for weight in weights):
        return ()
    return [options.get("missing_weight", 1) if weight is None else weight for weight in weights]


def _from_networkx(graph: Any, options: Options) -> Edges:
    names = Names.of(list(graph))
    records = list(graph.edges(data=options.pop("weight", "weight")))
    ends = np.fromiter((names.index[node] for record in records for node in record[:2]), np.uint32)
    weights = _filled([record[2] for record in records], options)
    if options.get("bipartite"):
        sides = [side for _, side in graph.nodes(data="bipartite", default=0)]
        ends = _left_to_right(ends, names, sides, "bipartite")
    return Edges(ends, names, weights, {"directed": graph.is_directed()})


def _from_igraph(graph: Any, options: Options) -> Edges:
    attributes = graph.vs.attributes()
    names = Names.of(graph.vs["name"] if "name" in attributes else np.arange(graph.vcount()))
    key = options.pop("weight", "weight")
    weights = _filled(graph.es[key], options) if key in graph.es.attributes() else ()
    ends = np.array(graph.get_edgelist(), np.uint32)
    if options.get("bipartite"):
        sides = graph.vs["type"] if "type" in attributes else [0] * graph.vcount()
        ends = _left_to_right(ends, names, sides, "type")
    return Edges(ends, names, weights, {"directed": graph.is_directed()})


def _from_sparse(matrix: Any) -> Edges:
    entries = matrix.tocoo()
    kept = entries.data if entries.dtype == bool else slice(None)
    rows, columns = matrix.shape
    ends = np.column_stack(
        [entries.row[kept], entries.col[kept] + (0 if rows == columns else rows)]
    )
    weights = () if entries.dtype == bool else entries.data
    if rows == columns:
        return Edges(ends, Names.of(np.arange(rows)), weights)
    names = [f"left:{row}" for row in range(rows)] + [
        f"right:{column}" for column in range(columns)
    ]
    return Edges(
        ends, Names.of(names), weights, {"bipartite": True}, Names.of(np.arange(max(rows, columns)))
    )


def _from_edge_index(index: Any, nodes: int | None, weights: Any) -> Edges:
    pairs = index.detach().cpu().numpy()
    if (
        pairs.ndim != 2
        or pairs.shape[0] != 2
        or pairs.dtype.kind != "i"
        or pairs.min(initial=0) < 0
    ):
        raise ValueError("edge_index must be two rows of node numbers")
    count = max(nodes or 0, pairs.max(initial=-1) + 1)
    if count >= 2**32:
        raise ValueError("edge_index has more nodes than warpwalk can hold")
    return Edges(
        pairs.T,
        Names.of(np.arange(count)),
        () if weights is None else weights.detach().cpu().numpy(),
    )


def _from_edge_view(view: Any, options: Options, observer: Observer) -> Edges:
    """NetworkX's `G.edges` and `G.edges(...)`, whose class shows direction and keys."""
    kind = type(view).__name__
    has_keys = "Multi" in kind and ("Data" not in kind or view.keys)
    records = list(view)
    key = options.pop("weight", "weight")
    data = [record[-1] if len(record) > 2 + has_keys else None for record in records]
    weights = [own.get(key) if isinstance(own, Mapping) else own for own in data]
    ends = table_of([record[:2] for record in records], "each edge is two nodes").columns
    return Edges(
        *number_columns(ends[0], ends[1], observer),
        _filled(weights, options),
        {"directed": kind.startswith(("In", "Out"))},
    )


def edges_of_graph(source: Any, options: Options, observer: Observer) -> Edges | None:
    """None for what is not a graph of a library that we know."""
    if comes_from(source, "networkx") and "Edge" in type(source).__name__:
        return _from_edge_view(source, options, observer)
    if comes_from(source, "networkx"):
        return _from_networkx(source, options)
    if comes_from(source, "igraph"):
        return _from_igraph(source, options)
    if comes_from(source, "scipy"):
        return _from_sparse(source)
    if hasattr(source, "edge_index") and not hasattr(source, "columns"):
        return _from_edge_index(
            source.edge_index, source.num_nodes, getattr(source, "edge_weight", None)
        )
    return _from_edge_index(source, None, None) if comes_from(source, "torch") else None


def edges_of_table(
    table: Table, plan: _core.FramePlan, options: Options, observer: Observer
) -> Edges:
    source, target = (table.column(place, plan.first_row) for place in plan.ends)
    edges = Edges(*number_columns(source, target, observer), declared={"bipartite": plan.bipartite})
    if plan.question:
        is_source = np.zeros(len(edges.names.core), bool)
        is_source[edges.ends[::2]] = True
        if is_source[edges.ends[1::2]].any():
            raise ValueError(plan.question)
    if plan.weight is not None:
        edges.weights = table.column(plan.weight, plan.first_row)
        if isinstance(next(iter(edges.weights)), Mapping):
            key = options.get("weight", "weight")
            edges.weights = _filled([own.get(key) for own in edges.weights], options)
        elif comes_from(edges.weights, "pandas"):
            edges.weights = edges.weights.to_numpy(np.float64, na_value=np.nan)
    if plan.direction is not None:
        words = set(np.asarray(table.column(plan.direction, plan.first_row)))
        kinds = {str(word).lower() == "directed" for word in words}
        if len(kinds) > 1 and options.get("directed") is None:
            raise ValueError("the table mixes directed and undirected edges; pass directed=")
        edges.declared["directed"] = any(kinds)
    return edges
