"""Times one other tool, and prints its seconds and peak memory.

Usage: peers.py NAME ARGUMENT... Each may need an environment of its own.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], Any]


def save(path: str, names: Iterable[Any], vectors: Any) -> None:
    np.savez(
        path, IDs=np.array([str(name) for name in names]), data=np.asarray(vectors, np.float32)
    )


def gensim(walks: str, output: str, dimensions: str, threads: str) -> Work:
    """Training alone: the walks are given, and the vocabulary is built before the clock starts."""
    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=int(dimensions),
        window=10,
        sg=1,
        negative=5,
        min_count=0,
        sample=0,
        workers=int(threads),
    )
    model.build_vocab(corpus_file=walks)

    def work() -> None:
        model.train(corpus_file=walks, total_words=model.corpus_total_words, epochs=1)
        if output:
            save(output, model.wv.index_to_key, model.wv.vectors)

    return work


def pecanpy(edges: str, output: str, walks: str, threads: str) -> Work:
    from pecanpy import pecanpy as modes

    def work() -> None:
        graph = modes.FirstOrderUnweighted(workers=int(threads))
        graph.read_edg(edges, weighted=False, directed=False, delimiter=" ")
        save(output, graph.nodes, graph.embed(num_walks=int(walks)))

    return work


def fastnode2vec(edges: str, output: str, walks: str, threads: str) -> Work:
    from fastnode2vec import Graph, Node2Vec

    def work() -> None:
        with open(edges) as lines:
            graph = Graph(
                [tuple(line.split()) for line in lines],
                directed=False,
                weighted=False,
                verbose=False,
            )
        model = Node2Vec(graph, dim=128, walk_length=80, window=10, workers=int(threads))
        model.train(epochs=int(walks), verbose=False)
        save(output, model.wv.index_to_key, model.wv.vectors)

    return work


def save_scaled(path: str, names: Iterable[Any], vectors: Any) -> None:
    """With rows of warpwalk's length, which suits the classifier better than 1 does."""
    save(path, names, 2.5 * vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-20))


def nodevectors(edges: str, output: str) -> Work:
    """ProNE, at the paper's settings."""
    import pandas as pd
    from nodevectors import ProNE
    from scipy import sparse

    def work() -> None:
        ends, names = pd.factorize(pd.read_csv(edges, sep=" ", header=None).to_numpy().ravel())
        arcs = np.ones(len(ends) // 2, np.float32), (ends[::2], ends[1::2])
        one_way = sparse.csr_matrix(arcs, shape=(len(names), len(names)))
        save_scaled(output, names, ProNE(128).fit_transform(one_way.maximum(one_way.T)))

    return work


def pycleora(edges: str, output: str, iterations: str, whiten: str) -> Work:
    from pycleora import SparseMatrix, embed

    def work() -> None:
        graph = SparseMatrix.from_files([edges], "complex::reflexive::node")
        vectors = embed(graph, 128, int(iterations), whiten=whiten == "True")
        save_scaled(output, graph.entity_ids, vectors)

    return work


def grape_graph(edges: str, directed: bool = False, weighted: bool = False) -> Any:
    from ensmallen import Graph

    return Graph.from_csv(
        edge_path=edges,
        directed=directed,
        edge_list_header=False,
        edge_list_separator=" ",
        edge_list_comment_symbol="#",
        sources_column_number=0,
        destinations_column_number=1,
        weights_column_number=2 if weighted else None,
        verbose=False,
    )


def grape(edges: str, output: str, walks: str, threads: str, changes: str = "{}") -> Work:
    """The best of 13 settings on blogcatalog, where its CBOW far outdid its skip-gram."""
    os.environ["RAYON_NUM_THREADS"] = threads
    from ensmallen import models

    options = json.loads(changes)

    def work() -> None:
        graph = grape_graph(edges, options.get("directed", False), options.get("weighted", False))
        model = models.CBOW(
            embedding_size=options.get("dimensions", 128),
            walk_length=options.get("walk_length", 80),
            window_size=min(5, (options.get("walk_length", 80) - 1) // 2),
            return_weight=1 / options.get("p", 1),
            explore_weight=1 / options.get("q", 1),
            epochs=int(walks),
            iterations=1,
            number_of_negative_samples=5,
            learning_rate=0.02,
            verbose=False,
        )
        save(output, graph.get_node_names(), sum(model.fit_transform(graph)))

    return work


def grape_walks(edges: str, p: str, q: str) -> Work:
    """Exact walks, as ours are, into memory."""
    import ensmallen  # noqa: F401

    return lambda: grape_graph(edges).complete_walks(
        walk_length=80,
        iterations=10,
        return_weight=1 / float(p),
        explore_weight=1 / float(q),
        max_neighbours=2**31,
    )


def pyg(edges: str, output: str, walks: str, threads: str) -> Work:
    """The settings of PyG's own example, with our walk length and window."""
    import torch
    from torch_geometric.nn import Node2Vec

    torch.set_num_threads(int(threads))

    def work() -> None:
        names, ends = np.unique(np.loadtxt(edges, int), return_inverse=True)
        pairs = torch.from_numpy(ends.reshape(-1, 2).T)
        model = Node2Vec(torch.cat([pairs, pairs.flip(0)], 1), 128, 80, 11, sparse=True)
        torch.nn.init.normal_(model.embedding.weight, std=0.1)
        optimiser = torch.optim.SparseAdam(list(model.parameters()), 0.01)
        for _ in range(int(walks)):
            for positive, negative in model.loader(batch_size=32, shuffle=True):
                optimiser.zero_grad()
                model.loss(positive, negative).backward()
                optimiser.step()
        save(output, names, model().detach())

    return work


def pyg_training(walks: str, nodes: str, device: str) -> Work:
    """PyG's loss and optimiser alone, with its one negative a pair, on walks already on the device.

    Its constructor is left out, because that needs the compiled library that makes its walks.
    """
    import torch
    from torch_geometric.nn import Node2Vec

    model = Node2Vec.__new__(Node2Vec)
    torch.nn.Module.__init__(model)
    model.EPS, model.embedding_dim = 1e-15, 128
    model.embedding = torch.nn.Embedding(int(nodes), 128, sparse=True, device=device)
    optimiser = torch.optim.SparseAdam(list(model.parameters()), 0.01)
    batches = torch.from_numpy(np.loadtxt(walks, np.int64)).to(device).split(4096)

    def train(some: Any) -> float:
        for batch in some:
            positive = batch.unfold(1, 11, 1).flatten(0, 1)
            negative = torch.randint_like(batch, int(nodes)).unfold(1, 11, 1).flatten(0, 1)
            optimiser.zero_grad()
            loss = model.loss(positive, negative)
            loss.backward()
            optimiser.step()
        return float(loss.detach())

    train(batches[:2])
    return lambda: train(batches)


def pandas(edges: str) -> Work:
    import pandas as pd
    import scipy.sparse

    def work() -> Any:
        frame = pd.read_csv(edges, sep=" ", header=None, comment="#")
        codes, names = pd.concat([frame[0], frame[1]], ignore_index=True).factorize()
        both = (codes, np.roll(codes, len(frame)))
        return scipy.sparse.csr_matrix((np.ones(len(codes), bool), both), shape=(len(names),) * 2)

    return work


def liblinear(vectors: str, labels: str) -> Work:
    """Five splits in half, as `evaluate nodes` makes."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier

    def work() -> None:
        saved = np.load(vectors)
        row_of = {name: row for row, name in enumerate(saved["IDs"])}
        names, classes = np.loadtxt(labels, str).T
        classes = np.unique(classes, return_inverse=True)[1]
        truth = np.zeros((len(row_of), classes.max() + 1), int)
        truth[[row_of[name] for name in names], classes] = 1
        for seed in range(5):
            known, asked = np.array_split(np.random.default_rng(seed).permutation(len(truth)), 2)
            model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
            model.fit(saved["data"][known], truth[known]).predict_proba(saved["data"][asked])

    return work


def faiss(vectors: str) -> Work:
    import faiss

    values = np.load(vectors)
    index = faiss.IndexFlatIP(values.shape[1])
    index.add(values)
    return lambda: index.search(values, 11)


def torch_neighbors(rows: str, device: str) -> Work:
    """Exact products in fp32 and `topk`, on random vectors that are already on the device."""
    import torch

    values = torch.rand(int(rows), 128, device=device) - 0.5

    def search(queries: Any) -> list[Any]:
        return [(batch @ values.T).topk(11).indices.cpu() for batch in queries.split(4096)]

    search(values[:4096])
    return lambda: search(values)


def spectral(edges: str, solver: str) -> Work:
    from sklearn.cluster import SpectralClustering

    matrix = pandas(edges)().astype(float)
    model = SpectralClustering(
        10, affinity="precomputed", eigen_solver=solver, assign_labels="cluster_qr"
    )
    return lambda: model.fit(matrix)


def grakel(prefix: str, output: str) -> Work:
    from grakel import Graph
    from grakel.kernels import WeisfeilerLehman

    def work() -> None:
        owner = (np.loadtxt(f"{prefix}graph_indicator.txt", int) - 1).tolist()
        labels: list[dict[int, int]] = [{} for _ in range(max(owner) + 1)]
        neighbours: list[dict[int, list[int]]] = [{} for _ in labels]
        for node, label in enumerate(np.loadtxt(f"{prefix}node_labels.txt", int).tolist()):
            labels[owner[node]][node] = label
            neighbours[owner[node]][node] = []
        for a, b in (np.loadtxt(f"{prefix}A.txt", int, delimiter=",") - 1).tolist():
            neighbours[owner[a]][a].append(b)
        graphs = [
            Graph(edges, node_labels=own) for edges, own in zip(neighbours, labels, strict=True)
        ]
        np.save(output, WeisfeilerLehman(n_iter=3).fit_transform(graphs))

    return work


def pykeen(folder: str, output: str, seconds: str) -> Work:
    """Self-adversarial TransE for as long as allowed, saved for `evaluate triples`.

    These are the best of ten settings, by fb15k237's validation MRR after 45 seconds.
    """
    import torch
    from pykeen.losses import NSSALoss
    from pykeen.models import TransE
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import TriplesFactory

    triples = TriplesFactory.from_path(folder)
    model = TransE(
        triples_factory=triples,
        embedding_dim=64,
        scoring_fct_norm=1,
        entity_constrainer=None,
        relation_constrainer=None,
        loss=NSSALoss(margin=6, adversarial_temperature=2),
        random_seed=1,
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=torch.optim.Adagrad(model.parameters(), 0.1),
        negative_sampler_kwargs={"num_negs_per_pos": 16},
    )

    def work() -> None:
        deadline = time.perf_counter() + float(seconds)
        epochs = 0
        while time.perf_counter() < deadline:
            epochs += 1
            loop.train(
                triples,
                num_epochs=epochs,
                batch_size=1024,
                continue_training=epochs > 1,
                use_tqdm=False,
            )
        save(
            f"{output}/entities.npz",
            triples.entity_to_id,
            model.entity_representations[0]().detach(),
        )
        save(
            f"{output}/relations.npz",
            triples.relation_to_id,
            model.relation_representations[0]().detach(),
        )
        with open(f"{output}/settings.json", "w") as settings:
            json.dump({"entities": "entities.npz", "relations": "relations.npz"}, settings)

    return work


PEERS: dict[str, Callable[..., Work]] = {
    peer.__name__: peer
    for peer in (
        gensim,
        pecanpy,
        fastnode2vec,
        nodevectors,
        pycleora,
        grape,
        grape_walks,
        liblinear,
        pyg,
        pyg_training,
        pandas,
        faiss,
        torch_neighbors,
        spectral,
        grakel,
        pykeen,
    )
}

if __name__ == "__main__":
    timed = PEERS[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    timed()
    seconds = time.perf_counter() - start
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(json.dumps({"seconds": seconds, "peak_mb": int(kilobytes) * 1024 / 1e6}))
