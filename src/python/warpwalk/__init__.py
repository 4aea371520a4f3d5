"""Graph embeddings on CUDA and on the CPU.

Keyword options have the command line's names, with underscores, and its defaults. Long calls also
take `quiet` and `callback`, release the GIL, and stop on Ctrl-C.
"""

from importlib.util import find_spec

from . import _core
from ._analysis import (
    cluster,
    evaluate_graphs,
    evaluate_links,
    evaluate_nodes,
    overlap,
    report,
    split_links,
    tune,
)
from ._calls import InputWarning, Progress
from ._embedding import Embedding, load
from ._graph import Graph, generate, read_graph
from ._train import deepwalk, graphs, node2vec, plan_memory, walks, wl_kernel
from ._transe import TransE, load_transe, transe

__version__: str = _core.version()
__all__ = [
    "Embedding",
    "Graph",
    "InputWarning",
    "Progress",
    "TransE",
    "cluster",
    "deepwalk",
    "evaluate_graphs",
    "evaluate_links",
    "evaluate_nodes",
    "generate",
    "graphs",
    "load",
    "load_transe",
    "node2vec",
    "overlap",
    "plan_memory",
    "read_graph",
    "report",
    "split_links",
    "transe",
    "tune",
    "walks",
    "wl_kernel",
]

if find_spec("pyarrow") is not None:
    _core.plug_in_parquet()
