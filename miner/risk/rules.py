"""Risk rules: the itemsets whose patients have more events than their age, sex and follow-up explain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from miner.errors import SearchTooLargeError
from miner.itemsets import frequent_itemsets
from miner.risk.cox import Floats
from miner.risk.itemset_tables import Indexes, Sets, Trie, lengths_of, rows_of_length, stacked
from miner.risk.population import Groups, Population

# The chance of finding any rule at all where no item bears on the outcome.
ALPHA = 0.05
CONFIDENCE = 0.95
# About 3 GB of memory.
MAX_TESTED = 10_000_000


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Every itemset that was tested, and the rules among them.

    `rule_of` has a row of `rules` for each row of `trie`, or -1. `tested[k - 1]` counts those of `k` items.
    """

    population: Population
    trie: Trie
    tested: tuple[int, ...]
    rules: Groups
    rule_of: Indexes

    def passes(self, groups: Groups) -> NDArray[np.bool_]:
        """Whether any groups, tested or longer, meet the standard of a rule."""
        return _passes(groups, self.tested, self.population)

    def rules_inside(self, groups: Groups) -> tuple[Indexes, Indexes]:
        """Pairs of a group and a rule that has none but the group's items."""
        return self._rules_inside_rules if groups is self.rules else self._look_inside(groups)

    @cached_property
    def _rules_inside_rules(self) -> tuple[Indexes, Indexes]:
        return self._look_inside(self.rules)

    def _look_inside(self, groups: Groups) -> tuple[Indexes, Indexes]:
        owners, rules = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for owner, row in self.trie.subsets(groups.sets):
            rule = self.rule_of[row]
            owners.append(owner[rule >= 0])
            rules.append(rule[rule >= 0])
        return np.concatenate(owners), np.concatenate(rules)

    def redundant(self, groups: Groups) -> NDArray[np.bool_]:
        """Whether a rule made of only some of a group's items has as high a ratio of observed to expected."""
        owner, rule = self.rules_inside(groups)
        shorter = lengths_of(self.rules.sets)[rule] < lengths_of(groups.sets)[owner]
        as_high = self.rules.ratio[rule] >= groups.ratio[owner]
        return np.bincount(owner[shorter & as_high], minlength=len(groups)) > 0


def find_rules(population: Population, max_length: int) -> RuleSet:
    by_length = _common_itemsets(population, max_length)
    trie = Trie.of(by_length)
    tested = tuple(map(len, by_length))
    levels = np.split(trie.sets, np.cumsum(tested)[:-1])
    groups = joined([population.groups(sets[:, : k + 1]) for k, sets in enumerate(levels)])
    passes = _passes(groups, tested, population)
    return RuleSet(population, trie, tested, groups[passes], np.where(passes, np.cumsum(passes) - 1, -1))


def _common_itemsets(population: Population, max_length: int) -> list[Sets]:
    refusal = SearchTooLargeError(
        f"More than {MAX_TESTED:,} combinations of items cover {population.min_patients:,} patients. "
        "Raise --min-patients, or set a lower --max-length."
    )
    try:
        found = frequent_itemsets(population.transactions, population.min_patients, max_length=max_length)
    except SearchTooLargeError:
        raise refusal from None
    if len(found) > MAX_TESTED:
        raise refusal
    return [rows_of_length(found.offsets, found.items, length) for length in range(1, max_length + 1)]


def joined(parts: Sequence[Groups]) -> Groups:
    sets: Sets = stacked([part.sets for part in parts])
    return Groups(
        sets,
        np.concatenate([part.patients for part in parts]),
        np.concatenate([part.observed for part in parts]),
        np.concatenate([part.expected for part in parts]),
    )


def p_values(groups: Groups) -> Floats:
    """The chance of as many events or more, were they Poisson with the expected mean."""
    return np.where(groups.observed > 0, special.gammainc(np.maximum(groups.observed, 1), groups.expected), 1)


def _passes(groups: Groups, tested: Sequence[int], population: Population) -> NDArray[np.bool_]:
    """Layered critical values (Webb 2008): sets of `k` items share ALPHA / 2**k.

    Which sets are common enough to test does not depend on the outcome, so only those share it. Past the
    longest that was searched, every set that the items could form does.
    """
    lengths = range(1, groups.sets.shape[1] + 1)
    rivals = [tested[k - 1] if k <= len(tested) else math.comb(len(population.items), k) for k in lengths]
    critical = np.array(
        [ALPHA * (1 / (2**k * max(count, 1))) for k, count in zip(lengths, rivals, strict=True)]
    )
    passes = (groups.patients >= population.min_patients) & (groups.observed > groups.expected)
    passes[passes] = p_values(groups[passes]) <= critical[lengths_of(groups.sets[passes]) - 1]
    return passes


def relative_risks(observed: Indexes, expected: Floats, events: int) -> tuple[Floats, Floats, Floats]:
    """Observed over expected in each group against the same in the rest, and its exact interval.

    Given all `events`, a group's are binomial, so the interval is Clopper and Pearson's (Breslow and Day
    1987). The expected events of everybody add up to `events`.
    """
    rest, tail = events - observed, (1 - CONFIDENCE) / 2
    low = np.where(observed > 0, special.betaincinv(np.maximum(observed, 1), rest + 1, tail), 0)
    high = np.where(rest > 0, special.betaincinv(observed + 1, np.maximum(rest, 1), 1 - tail), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        risks = [
            share / (1 - share) * (events - expected) / expected for share in (observed / events, low, high)
        ]
    return risks[0], risks[1], risks[2]
