"""How many patterns a search could have found, which is what its tests are corrected for (Webb 2007)."""

from math import comb


def count_itemsets(n_items: int, max_length: int) -> int:
    """The itemsets of 1 to `max_length` items."""
    return sum(comb(n_items, length) for length in range(1, min(max_length, n_items) + 1))


def count_rules(n_items: int, length: int, max_consequent: int = 1) -> int:
    """The rules of exactly `length` items."""
    return comb(n_items, length) * count_itemsets(length, min(max_consequent, length - 1))
