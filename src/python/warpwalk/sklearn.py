"""A transformer for scikit-learn's pipelines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._train import node2vec


class Node2Vec(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns node names into their vectors. Fitting trains on `graph`, and never sees the labels.

    An option left at None has warpwalk's default; `options` takes any other of `node2vec`.
    """

    def __init__(
        self,
        graph: Any,
        *,
        dimensions: int | None = None,
        walk_length: int | None = None,
        num_walks: int | None = None,
        window_size: int | None = None,
        p: float | None = None,
        q: float | None = None,
        seed: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.graph = graph
        self.dimensions = dimensions
        self.walk_length = walk_length
        self.num_walks = num_walks
        self.window_size = window_size
        self.p = p
        self.q = q
        self.seed = seed
        self.options = options

    def fit(self, nodes: Any = None, y: Any = None) -> "Node2Vec":
        settings = self.get_params(deep=False)
        others = settings.pop("options") or {}
        self.embedding_ = node2vec(**(settings | others))
        return self

    def transform(self, nodes: Any) -> NDArray[np.float32]:
        """`nodes` is a list of names, or one column of them."""
        check_is_fitted(self)
        return self.embedding_[
            np.asarray(nodes).ravel() if hasattr(nodes, "shape") else list(nodes)
        ]
