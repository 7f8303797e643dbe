"""Finds, for a rule that does not hold, a shorter one with the same consequent that does.

That rule is tested even when the thresholds left it out, so a rule's result never depends on which others
are listed. The shortest is named; among equals, one that is listed, and then the strongest.
"""

from typing import NamedTuple

import numpy as np

from miner import limits
from miner.covers import distinct_rows
from miner.data_check.checker import Checker, Findings, Result
from miner.kernels import Floats, Indexes, Longs
from miner.privacy import MIN_PATIENTS


class Shorter(NamedTuple):
    """By rule: the shorter antecedent (all 0 when none holds), and its row (-1 when it is not listed)."""

    antecedents: Indexes
    rows: Longs


def find_shorter(checker: Checker, antecedents: Indexes, consequents: Indexes, findings: Findings) -> Shorter:
    search = _Search(checker, antecedents, consequents, findings)
    sizes = np.count_nonzero(antecedents, axis=1)
    could_hold = checker.ranking.counts[consequents[:, 0]] >= MIN_PATIENTS
    failing = (findings.result != Result.HOLDS) & could_hold
    # Single items settle most rules, and spare them the walk through all their subsets.
    search.try_single_items(np.flatnonzero(failing & (sizes > 1)))
    search.try_subsets(np.flatnonzero(failing & (sizes > 2) & (search.found.antecedents[:, 0] == 0)), sizes)
    return search.found


class _Search:
    """A rule is one row here: its antecedent, then the number of its consequent."""

    def __init__(
        self, checker: Checker, antecedents: Indexes, consequents: Indexes, findings: Findings
    ) -> None:
        self.checker, self.findings = checker, findings
        self.consequents, numbers = distinct_rows(consequents)
        self.listed = np.column_stack([antecedents, numbers.astype(np.uint32)])
        self.found = Shorter(np.zeros_like(antecedents), np.full(len(antecedents), -1))

    def try_single_items(self, rules: Longs) -> None:
        if not len(rules):
            return
        items = self.listed[rules, :-1]
        rule, position = np.nonzero(items)
        pairs, places = distinct_rows(np.column_stack([items[rule, position], self.listed[rules[rule], -1]]))
        candidates = np.zeros((len(pairs), self.listed.shape[1]), np.uint32)
        candidates[:, [0, -1]] = pairs
        merits, rows = self._rate(candidates)
        options = np.repeat(places[position == 0, None], items.shape[1], axis=1)
        options[rule, position] = places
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
        distinct, places = distinct_rows(np.concatenate([self.listed, candidates]))
        row_of = np.full(len(distinct), -1)
        row_of[places[: len(self.listed)]] = np.arange(len(self.listed))
        rows = row_of[places[len(self.listed) :]]
        result, z = self.findings.result[rows], self.findings.z[rows]
        sizes, unlisted = np.count_nonzero(candidates[:, :-1], axis=1), rows < 0
        if unlisted.any():
            antecedents = np.ascontiguousarray(candidates[unlisted, : sizes.max()])
            checked = self.checker.check(antecedents, self.consequents[candidates[unlisted, -1]])
            result[unlisted], z[unlisted] = checked.result, checked.z
        merits = -4.0 * sizes - 2 * unlisted + z / (1 + np.abs(z))
        return np.where(result == Result.HOLDS, merits, -np.inf), rows

    def _record(self, rules: Longs, chosen: Longs, candidates: Indexes, merits: Floats, rows: Longs) -> None:
        holds = np.isfinite(merits[chosen])
        self.found.antecedents[rules[holds]] = candidates[chosen[holds], :-1]
        self.found.rows[rules[holds]] = rows[chosen[holds]]


def _best(options: Longs, merits: Floats) -> Longs:
    return options[np.arange(len(options)), merits[options].argmax(axis=1)]
