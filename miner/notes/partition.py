"""Partitions a graph by multilevel weighted kernel k-means (Dhillon, Guan and Kulis 2007).

With each node weighted by its degree, and the kernel D^-1 A D^-1, the k-means objective is a constant less
the normalised association: the sum over clusters of links(c, c) / degree(c). That in turn is k less the
normalised cut. The graph is coarsened by matching nodes, the coarsest is clustered by growing regions, and
the clusters are refined at each level on the way back. A coarse node keeps its inner links as a loop, so a
partition has one objective at every level.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from miner.kernels import Floats, Ints, Longs, inlined, kernel

# Coarsening stops at about this many nodes for each cluster, as in the paper.
_NODES_PER_CLUSTER = 5
# It also stops when a level keeps this share of the nodes, as a star does.
_STALLED = 0.95
# Regions are grown from this many sets of seeds, and the best is kept.
_TRIES = 8
_MAX_SWEEPS = 50
# A smaller gain may be a rounding error.
_LEAST_GAIN = 1e-12
UNCLUSTERED = -1


class Graph(NamedTuple):
    """A symmetric matrix in CSR form, with its row sums and its diagonal."""

    offsets: Ints
    neighbours: Ints
    weights: Floats
    degrees: Floats
    loops: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Graph":
        offsets, neighbours = (np.asarray(each, np.int32) for each in (matrix.indptr, matrix.indices))
        return cls(offsets, neighbours, matrix.data, matrix @ np.ones(matrix.shape[0]), matrix.diagonal())

    def contracted(self, merged_into: Ints) -> "Graph":
        degrees = np.bincount(merged_into, self.degrees)
        nodes = len(degrees)
        room = min(len(self.weights), nodes * nodes)
        offsets, neighbours = np.zeros(nodes + 1, np.int32), np.empty(room, np.int32)
        coarse = Graph(offsets, neighbours, np.empty(room), np.asarray(degrees, np.float64), np.zeros(nodes))
        _contract(self, merged_into, np.argsort(merged_into), coarse, np.full(nodes, -1))
        return coarse


class _Clusters(NamedTuple):
    """`links[node, c]` is the weight between a node and cluster `c`, and `inner[c]` is links(c, c)."""

    of_node: Ints
    links: Floats
    inner: Floats
    degrees: Floats
    sizes: Ints

    @classmethod
    def empty(cls, nodes: int, count: int) -> "_Clusters":
        of_node, sizes = np.full(nodes, UNCLUSTERED, np.int32), np.zeros(count, np.int32)
        return cls(of_node, np.zeros((nodes, count), order="F"), np.zeros(count), np.zeros(count), sizes)

    @property
    def association(self) -> float:
        return float((self.inner / self.degrees).sum())


class Partition(NamedTuple):
    """`objectives` holds the normalised association at the start and after each sweep of refinement."""

    clusters: Ints
    objectives: list[float]


def partition_graph(matrix: sparse.sparray, count: int, *, seed: int = 0) -> Partition:
    """At most `count` clusters of a symmetric graph. A node with no edge is in none, and gets -1."""
    if count < 1:
        raise ValueError("A partition has at least one cluster.")
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    if matrix.shape[0] != matrix.shape[1] or not (np.isfinite(matrix.data) & (matrix.data >= 0)).all():
        raise ValueError("A graph is a square matrix of finite weights, none of them negative.")
    clusters = np.full(matrix.shape[0], UNCLUSTERED, np.int32)
    linked = np.flatnonzero(matrix @ np.ones(len(clusters)))
    if not len(linked):
        return Partition(clusters, [])
    if len(linked) < len(clusters):
        matrix = matrix[linked][:, linked]
    count, random = min(count, len(linked)), np.random.default_rng(seed)

    coarsest, levels = _coarsened(matrix, count, random)
    tries = (_refined(coarsest, _grown(coarsest, count, random)) for _ in range(_TRIES))
    found, objectives = max(tries, key=lambda partition: partition.objectives[-1])
    for graph, merged_into in reversed(levels):
        inherited = _Clusters.empty(len(merged_into), count)
        _place_all(graph, inherited, found[merged_into])
        found, later = _refined(graph, inherited)
        objectives += later
    clusters[linked] = found
    return Partition(clusters, objectives)


def normalised_cut(matrix: sparse.sparray, clusters: Ints) -> float:
    """The sum over clusters of the share of their links that leave them (Shi and Malik 2000)."""
    members = membership(clusters)
    between = members.T @ sparse.csr_array(matrix) @ members
    degrees = members.T @ np.asarray(matrix.sum(axis=1)).ravel()
    return float((1 - between.diagonal()[degrees > 0] / degrees[degrees > 0]).sum())


def membership(clusters: Ints) -> sparse.csr_array:
    """A row for each node, with a 1 in the column of its cluster."""
    nodes = np.flatnonzero(clusters != UNCLUSTERED).astype(np.int32)
    shape = len(clusters), clusters.max(initial=UNCLUSTERED) + 1
    return sparse.csr_array((np.ones(len(nodes)), (nodes, clusters[nodes])), shape=shape)


def _coarsened(
    matrix: sparse.csr_array, count: int, random: np.random.Generator
) -> tuple[Graph, list[tuple[Graph, Ints]]]:
    """The coarsest graph, and each finer one with the coarse node into which each of its nodes went."""
    levels = []
    graph = Graph.of(matrix)
    while (nodes := len(graph.degrees)) > _NODES_PER_CLUSTER * count:
        merged_into = np.full(nodes, UNCLUSTERED, np.int32)
        if _match(graph, random.permutation(nodes).astype(np.int32), merged_into) > _STALLED * nodes:
            break
        levels.append((graph, merged_into))
        graph = graph.contracted(merged_into)
    return graph, levels


def _grown(graph: Graph, count: int, random: np.random.Generator) -> _Clusters:
    nodes = len(graph.degrees)
    clusters = _Clusters.empty(nodes, count)
    _grow(graph, clusters, random.permutation(nodes).astype(np.int32), np.zeros(nodes))
    return clusters


def _refined(graph: Graph, clusters: _Clusters) -> Partition:
    objectives = [clusters.association]
    while len(objectives) <= _MAX_SWEEPS and _sweep(graph, clusters):
        objectives.append(clusters.association)
    return Partition(clusters.of_node, objectives)


@kernel
def _match(graph: Graph, order: Ints, merged_into: Ints) -> int:
    """Pairs each node with the free neighbour of highest e/d(x) + e/d(y). Counts the coarse nodes."""
    count = 0
    for node in order:
        if merged_into[node] != UNCLUSTERED:
            continue
        merged_into[node] = count
        partner, best = node, 0.0
        for edge in range(graph.offsets[node], graph.offsets[node + 1]):
            other = graph.neighbours[edge]
            if merged_into[other] == UNCLUSTERED:
                pull = graph.weights[edge] * (1 / graph.degrees[node] + 1 / graph.degrees[other])
                if pull > best:
                    partner, best = other, pull
        merged_into[partner] = count
        count += 1
    return count


@kernel
def _contract(graph: Graph, merged_into: Ints, order: Longs, coarse: Graph, places: Longs) -> None:
    """Fills `coarse` row by row. `places[j]` is where the latest edge to coarse node `j` was written."""
    end = 0
    for node in order:
        row = merged_into[node]
        start = coarse.offsets[row]
        for edge in range(graph.offsets[node], graph.offsets[node + 1]):
            other = merged_into[graph.neighbours[edge]]
            if places[other] < start:
                places[other], coarse.neighbours[end], coarse.weights[end] = end, other, 0
                end += 1
            coarse.weights[places[other]] += graph.weights[edge]
        coarse.offsets[row + 1] = end
        if places[row] >= start:
            coarse.loops[row] = coarse.weights[places[row]]


@inlined
def _shift(graph: Graph, clusters: _Clusters, node: int, cluster: int, sign: int) -> None:
    """Adds a node to a cluster with a `sign` of 1, and takes it out with -1."""
    clusters.inner[cluster] += 2 * sign * clusters.links[node, cluster] + graph.loops[node]
    clusters.degrees[cluster] += sign * graph.degrees[node]
    clusters.sizes[cluster] += sign
    clusters.of_node[node] = cluster
    for edge in range(graph.offsets[node], graph.offsets[node + 1]):
        clusters.links[graph.neighbours[edge], cluster] += sign * graph.weights[edge]


@kernel
def _best_other_cluster(graph: Graph, clusters: _Clusters, node: int) -> tuple[int, float]:
    """The cluster whose association gains most from taking the node in, and that gain."""
    best, best_gain = UNCLUSTERED, -np.inf
    for cluster in range(len(clusters.inner)):
        inner, degree = clusters.inner[cluster], clusters.degrees[cluster]
        joined = inner + 2 * clusters.links[node, cluster] + graph.loops[node]
        gain = joined / (degree + graph.degrees[node]) - inner / degree
        if gain > best_gain and cluster != clusters.of_node[node]:
            best, best_gain = cluster, gain
    return best, best_gain


@kernel
def _place_all(graph: Graph, clusters: _Clusters, wanted: Ints) -> None:
    for node in range(len(wanted)):
        _shift(graph, clusters, node, wanted[node], 1)


@kernel
def _grow(graph: Graph, clusters: _Clusters, order: Ints, ties: Floats) -> None:
    """Seeds each region at the node least tied to those placed, then adds the most tied nodes first."""
    for placed in range(len(order)):
        seeding = placed < len(clusters.inner)
        node, best = 0, -np.inf
        for other in order:
            claim = -ties[other] if seeding else ties[other]
            if claim > best and clusters.of_node[other] == UNCLUSTERED:
                node, best = other, claim
        cluster = placed if seeding else _best_other_cluster(graph, clusters, node)[0]
        _shift(graph, clusters, node, cluster, 1)
        for edge in range(graph.offsets[node], graph.offsets[node + 1]):
            other = graph.neighbours[edge]
            ties[other] += graph.weights[edge] / graph.degrees[other]


@kernel
def _sweep(graph: Graph, clusters: _Clusters) -> int:
    """One pass of incremental kernel k-means: each node moves where the objective gains most, if anywhere."""
    moves = 0
    for node in range(len(graph.degrees)):
        home = clusters.of_node[node]
        if clusters.sizes[home] == 1:
            continue
        inner, degree = clusters.inner[home], clusters.degrees[home]
        left = inner - 2 * clusters.links[node, home] + graph.loops[node]
        loss = inner / degree - left / (degree - graph.degrees[node])
        target, gain = _best_other_cluster(graph, clusters, node)
        if gain - loss > _LEAST_GAIN:
            _shift(graph, clusters, node, home, -1)
            _shift(graph, clusters, node, target, 1)
            moves += 1
    return moves
