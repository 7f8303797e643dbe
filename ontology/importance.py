"""How central each concept is in a hierarchy, whose edges run from child to parent."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from ontology.hierarchy import Hierarchy

# The chance that PageRank's walker follows an edge (Brin and Page 1998).
DAMPING = 0.85
# PageRank stops when its scores, which sum to 1, move by less than this in all.
_TOLERANCE = 1e-10
# A drawing with more nodes cannot be read.
NEIGHBOURHOOD_SIZE = 64

Scores = NDArray[np.float64]


class Measure(StrEnum):
    PAGERANK = "pagerank"
    AUTHORITY = "authority"
    HUB = "hub"
    DEGREE = "degree"


@lru_cache(maxsize=8)
def importance(hierarchy: Hierarchy, measure: Measure) -> Scores:
    """A score for each node. Degree counts parents and children; the others sum to 1."""
    links = _links(hierarchy)
    match measure:
        case Measure.PAGERANK:
            scores = _pagerank(links)
        case Measure.AUTHORITY:
            scores = _authorities(links)
        case Measure.HUB:
            scores = _summing_to_one(links @ importance(hierarchy, Measure.AUTHORITY))
        case Measure.DEGREE:
            scores = links.sum(axis=0) + links.sum(axis=1)
    scores.setflags(write=False)
    return scores


def term_weights(hierarchy: Hierarchy, measure: Measure) -> dict[str, float]:
    """Each term in lower case, with the highest score among its concepts, scaled so that the top is 1."""
    scores = importance(hierarchy, measure)
    shares = (scores / (scores.max(initial=0) or 1)).tolist()
    return {
        term.lower(): shares[node] for node in np.argsort(scores).tolist() for term in hierarchy.terms[node]
    }


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """Nodes by their index in the hierarchy, nearest first. `left_out` counts those that did not fit."""

    hops: dict[int, int]
    edges: list[tuple[int, int]]
    left_out: int


def neighbourhood(
    hierarchy: Hierarchy, node: int, hops: int = 3, limit: int = NEIGHBOURHOOD_SIZE
) -> Neighbourhood:
    """The nodes within some hops, up or down.

    Past `limit`, every hop still gets its share of the room, and fills it with its most central nodes among
    those next to one that is shown.
    """
    either_way = _undirected(hierarchy)
    pagerank = importance(hierarchy, Measure.PAGERANK)
    rings = [np.array([node])]
    for _ in range(hops):
        rings.append(np.setdiff1d(either_way[rings[-1]].indices, np.concatenate(rings)))
    shown, last = {node: 0}, rings[0]
    for hop, ring in enumerate(rings[1:], 1):
        reserved = sum(min(len(later), limit // (hops + 1)) for later in rings[hop + 1 :])
        near = np.intersect1d(ring, either_way[last].indices)
        last = near[np.argsort(-pagerank[near], kind="stable")][: max(limit - len(shown) - reserved, 0)]
        shown |= dict.fromkeys(last.tolist(), hop)
    inside = np.isin(hierarchy.edges, list(shown)).all(axis=1)
    edges = [(child, parent) for child, parent in hierarchy.edges[inside].tolist()]
    return Neighbourhood(shown, edges, sum(map(len, rings)) - len(shown))


@lru_cache(maxsize=2)
def _links(hierarchy: Hierarchy) -> sparse.csr_array:
    children, parents = hierarchy.edges.T
    return sparse.csr_array((np.ones(len(children)), (children, parents)), shape=(len(hierarchy),) * 2)


@lru_cache(maxsize=2)
def _undirected(hierarchy: Hierarchy) -> sparse.csr_array:
    return (_links(hierarchy) + _links(hierarchy).T).tocsr()


def _pagerank(links: sparse.csr_array) -> Scores:
    size = links.shape[0]
    onward = DAMPING / np.maximum(links.sum(axis=1), 1)
    inward = links.T.tocsr()
    scores: Scores = np.full(size, 1 / size)
    while True:
        passed = inward @ (scores * onward)
        # Whatever followed no edge, by chance or from a root, is spread evenly.
        previous, scores = scores, passed + (1 - passed.sum()) / size
        if np.abs(scores - previous).sum() < _TOLERANCE:
            return scores


def _authorities(links: sparse.csr_array) -> Scores:
    """HITS (Kleinberg 1999), by Lanczos iteration: in a tree, plain power iteration barely converges."""
    size = links.shape[0]
    if not links.nnz:
        return np.zeros(size)
    inward = links.T.tocsr()
    operator = LinearOperator((size, size), matvec=lambda scores: inward @ (links @ scores), dtype=np.float64)
    _, vectors = eigsh(operator, k=1, which="LA", v0=np.ones(size), tol=_TOLERANCE)
    return _summing_to_one(np.abs(vectors[:, 0]))


def _summing_to_one(scores: Scores) -> Scores:
    return scores / (scores.sum() or 1)
