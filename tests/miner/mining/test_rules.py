import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from miner import Transactions, association_rules, frequent_itemsets, lattice, limits, rule_generation
from miner.errors import InvalidOptionError, SearchTooLargeError
from tests.miner.mining import naive


def rules_of(rows, *thresholds, min_count=1, **more):
    return association_rules(
        frequent_itemsets(Transactions.from_baskets(rows), min_count), *thresholds, **more
    )


def rule(antecedent, consequent):
    return frozenset(antecedent), frozenset(consequent)


@given(
    naive.baskets, st.integers(1, 3), st.fractions(0, 1, max_denominator=6), st.integers(1, 6), st.booleans()
)
def test_rules_equal_the_twins(rows, min_count, confidence, max_consequent, keep_redundant):
    found = rules_of(
        rows,
        float(confidence),
        min_count=min_count,
        max_consequent=max_consequent,
        keep_redundant=keep_redundant,
    )
    expected = naive.rules(naive.itemsets(rows, min_count), confidence, max_consequent, keep_redundant)
    assert naive.listed(found) == expected


def test_lift_and_small_buffers(monkeypatch):
    monkeypatch.setattr(rule_generation, "RULES_PER_CALL", 3)
    monkeypatch.setattr(lattice, "SETS_PER_TASK", 50)
    rows = naive.random_baskets(0, 300, 20, 3)
    everything = naive.rules(naive.itemsets(rows, 4), max_consequent=2)
    expected = {
        key: n for key, n in everything.items() if Fraction(n[0] * 300, n[1] * n[2]) >= Fraction(6, 5)
    }
    assert naive.listed(rules_of(rows, min_count=4, min_lift=1.2, max_consequent=2)) == expected


def test_measures():
    rows = [["a", "b"]] * 3 + [["a"]] + [["b"]] * 2 + [[]] * 4
    measures = next(row for row in rules_of(rows).to_frame().to_dicts() if row["antecedent"] == ["a"])
    assert measures == {
        "antecedent": ["a"],
        "consequent": ["b"],
        "count": 3,
        "antecedent_count": 4,
        "consequent_count": 5,
        "support": 0.3,
        "confidence": 0.75,
        "lift": 1.5,
        "leverage": 0.1,
        "conviction": 2,
        "odds_ratio": 6,
    }


def test_a_confidence_or_lift_on_the_threshold_passes():
    rows = [["a", "b"]] * 7 + [["a"]] * 18 + [[]] * 3
    assert rule("a", "b") in naive.listed(rules_of(rows, 0.28, min_lift=1.12))
    assert rule("a", "b") not in naive.listed(rules_of(rows, 0.2800001))


def test_a_certain_rule_has_infinite_conviction():
    assert rules_of([["a", "b"], ["b"], []], 1).conviction.tolist() == [math.inf]
    assert rules_of([["a", "b"], ["b"]], 1).to_frame().select("conviction", "odds_ratio").row(0) == (
        math.inf,
        None,
    )


def test_an_equally_confident_longer_rule_is_redundant():
    rows = [list(row) for row in ("abc", "ab", "ac", "a", "b")]
    assert rule("ab", "c") in naive.listed(rules_of(rows))
    assert rule("ab", "c") not in naive.listed(rules_of(rows, keep_redundant=False))


def test_a_confidence_in_percent_is_refused():
    with pytest.raises(InvalidOptionError, match="0 to 1"):
        rules_of([["a", "b"]], 65)


def test_too_many_rules_are_refused_whole(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RULES", 1000)
    with pytest.raises(SearchTooLargeError, match="--min-confidence"):
        rules_of([range(10)])
