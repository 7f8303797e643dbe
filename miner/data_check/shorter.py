"""Finds, for a rule that does not hold, a shorter one with the same consequent that does.

That rule is tested even when the thresholds left it out, so a rule's result never depends on which others
are listed. The shortest is named; among equals, one that is listed, and then the strongest.
"""

from typing import NamedTuple

import numpy as np

from miner import limits
from miner.covers import distinct_rows
from miner.data_check.checker import Checker, Result
from miner.kernels import Floats, Indexes, Longs
from miner.privacy import MIN_PATIENTS


class Shorter(NamedTuple):
    """By rule: the shorter antecedent (all 0 when none holds), and its row (-1 when it is not listed)."""

    antecedents: Indexes
    rows: Longs


def _single_item_rules(antecedents: Indexes, consequents: Indexes) -> tuple[Indexes, Indexes, Longs]:
    """Each distinct antecedent item with its consequent, and which of these each item of each rule makes."""
    rule, position = np.nonzero(antecedents)
    pairs, places = distinct_rows(np.column_stack([antecedents[rule, position], consequents[rule]]))
    made = np.repeat(places[position == 0, None], antecedents.shape[1], axis=1)
    made[rule, position] = places
    return np.pad(pairs[:, :1], [(0, 0), (0, antecedents.shape[1] - 1)]), pairs[:, 1:], made


class CheckedRules:
    """Rules with their findings, ready to look for shorter ones.

    A rule is one row of `known` here: its antecedent, then the number of its consequent.
    """

    def __init__(self, checker: Checker, antecedents: Indexes, consequents: Indexes, counts: Longs) -> None:
        # Single items settle most rules, so they are tested in the same pass over the visits.
        items, their_consequents, made = _single_item_rules(antecedents, consequents)
        tested = np.append(counts >= MIN_PATIENTS, np.ones(len(items), np.bool_))
        antecedents, consequents = (
            np.vstack([antecedents, items]),
            np.vstack([consequents, their_consequents]),
        )
        self.checker, self.singles = checker, made
        self.findings = checker.check(antecedents, consequents, tested)
        self.consequents, numbers = distinct_rows(consequents)
        self.known = np.column_stack([antecedents, numbers.astype(np.uint32)])

    def shorter(self, listed: Longs) -> Shorter:
        """For each of the `listed` rules, which in that order make the rows."""
        search = _Search(self, listed)
        sizes = np.count_nonzero(search.listed[:, :-1], axis=1)
        rarest = self.checker.ranking.counts[self.consequents[search.listed[:, -1], 0]]
        failing = (self.findings.result[listed] != Result.HOLDS) & (rarest >= MIN_PATIENTS)
        rules = np.flatnonzero(failing & (sizes > 1))
        search.try_single_items(rules, self.singles[listed[rules]])
        search.try_subsets(
            np.flatnonzero(failing & (sizes > 2) & (search.found.antecedents[:, 0] == 0)), sizes
        )
        return search.found


class _Search:
    def __init__(self, checked: CheckedRules, listed: Longs) -> None:
        self.checked, self.order, self.listed = checked, listed, checked.known[listed]
        self.found = Shorter(np.zeros_like(self.listed[:, :-1]), np.full(len(listed), -1))

    def try_single_items(self, rules: Longs, options: Longs) -> None:
        candidates = self.checked.known[len(self.checked.singles) :]
        merits, rows = self._rate(candidates)
        self._record(rules, _best(options, merits), candidates, merits, rows)

    def try_subsets(self, rules: Longs, sizes: Longs) -> None:
        if not len(rules):
            return
        budget = limits.Budget(limits.MAX_CELLS, limits.too_many_rules())
        layers, below = [], self.listed[:0]
        for size in range(sizes[rules].max(), 2, -1):
            own = rules[sizes[rules] == size]
            layer = np.concatenate([below, self.listed[own]])
            budget.spend(layer.size * size)
            dropped = np.repeat(layer[:, None], size, axis=1)
            for position in range(size):
                dropped[:, position, position : size - 1] = layer[:, position + 1 : size]
            dropped[:, :, size - 1] = 0
            below, links = distinct_rows(dropped.reshape(-1, layer.shape[1]))
            layers.append((own, links.reshape(-1, size), below))
        layers.reverse()
        candidates = np.concatenate([below for _, _, below in layers])
        merits, rows = self._rate(candidates)
        start, inherited = 0, np.arange(len(layers[0][2]))
        for own, links, below in layers:
            best = np.where(np.isfinite(merits[inherited]), inherited, start + np.arange(len(below)))
            inherited, chosen = np.split(_best(best[links], merits), [len(links) - len(own)])
            self._record(own, chosen, candidates, merits, rows)
            start += len(below)

    def _rate(self, candidates: Indexes) -> tuple[Floats, Longs]:
        """The merit of each candidate (minus infinity unless it holds), and its row among the listed."""
        checked = self.checked
        distinct, places = distinct_rows(np.concatenate([checked.known, candidates]))
        known, sought = np.split(places, [len(checked.known)])
        finding_of, row_of = np.full((2, len(distinct)), -1)
        finding_of[known], row_of[known[self.order]] = np.arange(len(known)), np.arange(len(self.order))
        finding, rows = finding_of[sought], row_of[sought]
        result, z = checked.findings.result[finding], checked.findings.z[finding]
        sizes, new = np.count_nonzero(candidates[:, :-1], axis=1), finding < 0
        if new.any():
            sides = candidates[new, : sizes.max()], checked.consequents[candidates[new, -1]]
            findings = checked.checker.check(*sides, np.ones(new.sum(), np.bool_))
            result[new], z[new] = findings.result, findings.z
        merits = -4.0 * sizes - 2 * (rows < 0) + z / (1 + np.abs(z))
        return np.where(result == Result.HOLDS, merits, -np.inf), rows

    def _record(self, rules: Longs, chosen: Longs, candidates: Indexes, merits: Floats, rows: Longs) -> None:
        holds = np.isfinite(merits[chosen])
        self.found.antecedents[rules[holds]] = candidates[chosen[holds], :-1]
        self.found.rows[rules[holds]] = rows[chosen[holds]]


def _best(options: Longs, merits: Floats) -> Longs:
    return np.take_along_axis(options, merits[options].argmax(axis=1)[:, None], axis=1).ravel()
