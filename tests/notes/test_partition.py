from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import spectral_clustering
from sklearn.metrics import adjusted_rand_score

from miner.notes import normalised_cut, partition_graph, read_labelled
from miner.notes.clusters import co_occurrence
from miner.notes.corpus import Corpus, count_words


def planted(sizes, seed, inside=0.5, outside=0.02):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    linked = random.random((len(truth),) * 2) < np.where(truth[:, None] == truth, inside, outside)
    upper = np.triu(linked * random.integers(1, 4, linked.shape), 1)
    return sparse.csr_array(upper + upper.T), truth


def plain_cut(dense, clusters):
    return sum(
        dense[clusters == c][:, clusters != c].sum() / dense[clusters == c].sum() for c in set(clusters)
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("sizes", [[50] * 2, [40] * 12, [25, 50, 100, 200]])
def test_planted_clusters_are_recovered(sizes, seed):
    graph, truth = planted(sizes, seed)
    assert adjusted_rand_score(truth, partition_graph(graph, len(sizes), seed=seed).clusters) == 1


@pytest.mark.parametrize("seed", range(10))
def test_refinement_never_lowers_the_objective_and_ends_where_no_move_helps(seed):
    graph, _ = planted([70], seed, inside=0.2)
    count, dense = 2 + seed % 4, graph.toarray()
    clusters, objectives = partition_graph(graph, count, seed=seed)
    assert all(later >= earlier - 1e-12 for earlier, later in pairwise(objectives))
    assert objectives[-1] > objectives[0]
    cut = plain_cut(dense, clusters)
    assert count - objectives[-1] == pytest.approx(cut) == normalised_cut(graph, clusters)
    for node in range(len(clusters)):
        for other in range(count):
            assert plain_cut(dense, np.where(np.arange(70) == node, other, clusters)) >= cut - 1e-9


def test_odd_graphs():
    star = sparse.coo_array((np.ones(98), (np.zeros(98), np.arange(1, 99))), shape=(100, 100))
    clusters = partition_graph(star + star.T, 3).clusters
    assert clusters[-1] == -1 and set(clusters[:-1]) == {0, 1, 2}
    assert partition_graph(sparse.csr_array((2, 2)), 2).clusters.tolist() == [-1, -1]
    assert sorted(partition_graph(sparse.csr_array([[0, 1], [1, 0]]), 5).clusters) == [0, 1]
    with pytest.raises(ValueError, match="negative"):
        partition_graph(sparse.csr_array([[0, -1], [-1, 0]]), 2)


def test_an_edge_counts_the_texts_that_hold_both_words():
    terms, counts = Corpus.of(["cough cough fever", "Fever, cough and rash", "rash"]).counts(count_words)
    assert terms.tolist() == ["cough", "fever", "rash"]
    assert co_occurrence(counts).toarray().tolist() == [[0, 2, 1], [2, 0, 1], [1, 1, 0]]


def test_the_cut_of_real_words_is_as_good_as_spectral_clusterings(shared_data):
    counts = Corpus.of(read_labelled(shared_data / "text/ohsumed-train.csv.gz").texts).counts(count_words)
    graph = co_occurrence(counts.of(counts.common_terms(5000)))
    spectral = spectral_clustering(graph, n_clusters=20, random_state=0, eigen_solver="lobpcg")
    # The cut is nearly 20 for any partition, so what is left of 20 is the harder test.
    assert 20 - normalised_cut(graph, partition_graph(graph, 20).clusters) > 0.95 * (
        20 - normalised_cut(graph, spectral)
    )
