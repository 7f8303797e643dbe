from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner import Transactions, bases, closed, closed_itemsets, closed_rules, limits, minimal_generators
from miner.errors import SearchTooLargeError
from tests.miner.mining import naive


def assert_equal_the_twins(rows, min_count, max_length, confidence):
    transactions, counts = Transactions.from_baskets(rows), naive.itemsets(rows, min_count)
    sets, generators = (
        {items: count for items, count in twin(counts).items() if len(items) <= (max_length or 99)}
        for twin in (naive.closed, naive.generators)
    )
    assert naive.counted(closed_itemsets(transactions, min_count, max_length=max_length)) == sets
    assert naive.counted(minimal_generators(transactions, min_count, max_length=max_length)) == generators
    found = closed_rules(transactions, min_count, min_confidence=float(confidence), max_length=max_length)
    assert naive.listed(found) == {
        (g, f - g): (counts[f], counts[g], counts[f - g])
        for g in generators
        for f in sets
        if g < f and counts[f] >= confidence * counts[g]
    }


@given(naive.baskets, st.integers(1, 3), naive.lengths, st.fractions(0, 1, max_denominator=4))
def test_closed_sets_generators_and_bases_equal_the_twins(
    each_route, rows, min_count, max_length, confidence
):
    assert_equal_the_twins(rows, min_count, max_length, confidence)


def test_long_vectors_and_small_buffers(each_route, monkeypatch):
    monkeypatch.setattr(closed, "FIRST_BUFFER", 8)
    monkeypatch.setattr(bases, "FIRST_BUFFER", 8)
    assert_equal_the_twins(naive.random_baskets(0, 600, 40, 3), 3, None, Fraction(1, 5))


@given(naive.baskets, st.integers(1, 3), st.fractions(0, 1, max_denominator=4))
def test_every_valid_rule_follows_from_the_bases(rows, min_count, confidence):
    basis = naive.listed(
        closed_rules(Transactions.from_baskets(rows), min_count, min_confidence=float(confidence))
    )
    exact = [(g, rest) for (g, rest), (count, given_count, _) in basis.items() if count == given_count]

    def closure(items):
        return items.union(*(rest for g, rest in exact if g <= items))

    known = {(closure(g), g | rest): counts[:2] for (g, rest), counts in basis.items()}
    valid = naive.rules(naive.itemsets(rows, min_count), confidence, max_consequent=9)
    for (antecedent, consequent), counts in valid.items():
        assert known[closure(antecedent), closure(antecedent | consequent)] == counts[:2]


def test_closed_sets_are_found_where_all_itemsets_could_never_be(each_route):
    transactions = Transactions.from_baskets([range(start, start + 2000) for start in (0, 500, 1000)])
    found = closed_itemsets(transactions, 1)
    assert sorted(zip(found.counts, found.sets.lengths, strict=True)) == [
        *[(1, 2000)] * 3,
        *[(2, 1500)] * 2,
        (3, 1000),
    ]


def test_too_many_closed_sets_are_refused_whole(each_route, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 4_000_000)
    all_but_one = [set(range(40)) - {item} for item in range(40)]
    with pytest.raises(SearchTooLargeError, match="--min-count"):
        closed_itemsets(Transactions.from_baskets(all_but_one), 1)
