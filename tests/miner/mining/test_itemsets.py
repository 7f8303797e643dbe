import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner import (
    Transactions,
    closed_itemsets,
    frequent_itemsets,
    lattice,
    limits,
    prefix_graph,
)
from miner.errors import InvalidOptionError, SearchTooLargeError
from tests.miner.mining import naive


def mine(rows, *thresholds, **more):
    return naive.counted(frequent_itemsets(Transactions.from_baskets(rows), *thresholds, **more))


@given(naive.baskets, st.integers(1, 4), naive.lengths)
def test_itemsets_equal_the_twins(each_route, rows, min_count, max_length):
    assert mine(rows, min_count, max_length=max_length) == naive.itemsets(rows, min_count, max_length)


@pytest.mark.parametrize(("seed", "min_count", "max_length"), [(0, 2, None), (1, 3, 3), (2, 5, 2), (3, 1, 4)])
def test_threads_and_small_buffers_change_nothing(each_route, monkeypatch, seed, min_count, max_length):
    monkeypatch.setattr(prefix_graph, "MIN_PART", 64)
    monkeypatch.setattr(lattice, "FIRST_BUFFER", 4)
    rows = naive.random_baskets(seed, 900, 150, 3)
    assert mine(rows, min_count, max_length=max_length, threads=3) == naive.itemsets(
        rows, min_count, max_length
    )


def test_the_example_of_the_thesis(each_route):
    rows = [list(row) for row in ("abcd", "bdaefg", "dae", "iacb", "bce", "deh")]
    expected = {"a": 4, "b": 4, "c": 3, "d": 4, "e": 4, "ab": 3, "ad": 3, "bd": 2, "ae": 2, "be": 2, "de": 3}
    expected |= {"ac": 2, "bc": 3, "abd": 2, "ade": 2, "abc": 2}
    assert mine(rows, 2) == {frozenset(items): count for items, count in expected.items()}


def test_a_support_on_the_threshold_is_frequent():
    rows = [["a"]] * 7 + [["b"]] * 6 + [[]] * 12
    assert mine(rows, min_support=0.28) == {frozenset("a"): 7}


def test_the_commonest_count_and_an_item_in_every_basket_are_found():
    rows = [["a", "b", "a"], ["a"]]
    assert mine(rows, 2) == mine(rows, min_support=1) == {frozenset("a"): 2}
    assert mine(rows, 3) == mine(rows, 10**30) == {}


@pytest.mark.parametrize("support", [0, 100, -1, float("nan")])
def test_a_support_out_of_range_points_to_the_count(support):
    with pytest.raises(InvalidOptionError, match=r"above 0 and at most 1.*--min-count"):
        mine([["a"]], min_support=support)


@pytest.mark.parametrize(
    "thresholds", [{}, {"min_count": 0}, {"min_count": 0.1}, {"min_count": 1, "threads": 0}]
)
def test_other_bad_thresholds_are_refused(thresholds):
    with pytest.raises(InvalidOptionError):
        mine([["a"]], **thresholds)


def test_a_few_huge_baskets_are_refused_whole(each_route, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ITEMSETS", 1_000_000)
    with pytest.raises(SearchTooLargeError, match=r"count of 1 .*--min-count"):
        mine([range(start, start + 3000) for start in (0, 500, 1000)], 1)


def test_the_limit_itself_is_allowed(monkeypatch):
    monkeypatch.setattr(lattice, "FIRST_BUFFER", 4)
    monkeypatch.setattr(limits, "MAX_ITEMSETS", 1023)
    assert len(mine([range(10)], 1, threads=1)) == 1023
    with pytest.raises(SearchTooLargeError):
        mine([range(10), [10]], 1)


def test_sets_come_shortest_first_in_a_frame():
    frame = frequent_itemsets(Transactions.from_baskets([["fever", "cough"], ["cough"]]), 1).to_frame()
    assert frame.rows() == [(["cough"], 2, 1.0), (["fever"], 1, 0.5), (["cough", "fever"], 1, 0.5)]


@pytest.mark.parametrize(
    ("name", "count"),
    [("nhds", 100), ("chess", 2400), ("mushroom", 2000), ("connect", 62_000), ("T10I4D100K", 200)],
)
def test_real_data_gives_what_pyfim_does(real_transactions, name, count):
    fim = pytest.importorskip("fim")
    transactions = real_transactions(name)
    rows = [*transactions.to_baskets(), []]  # pyfim leaves out an item that is in every basket
    for search, target in ((frequent_itemsets, "s"), (closed_itemsets, "c")):
        expected = {frozenset(items): n for items, n in fim.fpgrowth(rows, target=target, supp=-count)}
        assert naive.counted(search(transactions, count)) == expected
