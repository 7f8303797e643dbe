import networkx as nx
import numpy as np
import pytest

from ontology.hierarchy import Hierarchy, open_hierarchy
from ontology.importance import Measure, importance, neighbourhood, term_weights


def hierarchy_of(edges, terms):
    ids = [f"N{node}" for node in range(len(terms))]
    return Hierarchy("test", ids, terms, [""] * len(ids), np.array(edges, np.int32).reshape(-1, 2))


def random_hierarchy(seed, size=300):
    random = np.random.default_rng(seed)
    edges = {(child, int(parent)) for child in range(3, size) for parent in random.integers(child, size=2)}
    return hierarchy_of(sorted(edges | {(0, size - 1)}), [["term"]] * size)


def graph_of(hierarchy):
    graph = nx.DiGraph(hierarchy.edges.tolist())
    graph.add_nodes_from(range(len(hierarchy)))
    return graph


@pytest.mark.parametrize("seed", [0, 1, 2, "mesh"])
def test_scores_agree_with_networkx(mesh, seed):
    hierarchy = open_hierarchy(mesh) if seed == "mesh" else random_hierarchy(seed)
    graph = graph_of(hierarchy)
    hubs, authorities = nx.hits(graph, max_iter=1000, tol=1e-12)
    expected = {
        Measure.PAGERANK: nx.pagerank(graph, tol=1e-15, max_iter=1000),
        Measure.AUTHORITY: authorities,
        Measure.HUB: hubs,
        Measure.DEGREE: dict(graph.degree),
    }
    for measure, scores in expected.items():
        assert np.allclose(
            importance(hierarchy, measure), [scores[n] for n in range(len(hierarchy))], atol=1e-8
        )


def test_a_graph_without_edges_has_scores_too():
    hierarchy = hierarchy_of([], [["a"], ["b"]])
    assert [importance(hierarchy, measure).tolist() for measure in Measure] == [[0.5, 0.5], *[[0, 0]] * 3]


def test_a_term_takes_the_highest_weight_of_its_concepts():
    hierarchy = hierarchy_of([(1, 0), (2, 0)], [["Root", "Shared"], ["shared"], ["Leaf"]])
    assert term_weights(hierarchy, Measure.DEGREE) == {"root": 1, "shared": 1, "leaf": 0.5}


def test_a_neighbourhood_reaches_three_hops_even_when_it_is_cut():
    hierarchy = random_hierarchy(3)
    distances = nx.single_source_shortest_path_length(graph_of(hierarchy).to_undirected(), 50, cutoff=3)
    assert neighbourhood(hierarchy, 50, limit=1000).hops == distances
    cut = neighbourhood(hierarchy, 50, limit=20)
    assert cut.hops.items() <= distances.items() and set(cut.hops.values()) == {0, 1, 2, 3}
    assert cut.left_out == len(distances) - 20
    assert nx.is_connected(nx.Graph(cut.edges)) and set(np.ravel(cut.edges)) == set(cut.hops)
