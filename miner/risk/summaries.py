"""Four summaries of a rule set (Thulasi, Sowmiyaa and Prema), as one greedy loop with four kinds of gain.

A group's risk `y` is the mean martingale residual of its patients.
"""

import math
from typing import Protocol

import numpy as np
from scipy import sparse

from miner.risk.candidates import extensions, patients_own
from miner.risk.cox import Floats
from miner.risk.itemset_tables import Indexes, lengths_of
from miner.risk.options import RiskOptions, Summary
from miner.risk.population import Groups, covers, sizes
from miner.risk.rules import RuleSet, joined

# APRX-COLLECTION extends only its best rules: each has thousands of extensions, and few are ever picked.
EXTENDED_RULES = 200
# Words of bit vectors that are compared at once.
BATCH_WORDS = 1 << 18


class Objective(Protocol):
    """What each candidate would add to a summary. Picking one must never raise another's gain."""

    candidates: Groups

    def gains(self, rows: Indexes) -> Floats: ...

    def pick(self, row: int) -> None: ...


def summarise(found: RuleSet, summary: Summary, options: RiskOptions) -> Groups:
    """Up to `options.top` groups, in the order picked. Fewer when nothing is left to gain."""
    if not len(found.rules):
        return found.rules
    objective = _objective(found, summary, options)
    batch = max(1, BATCH_WORDS // found.population.bits.shape[1])
    return objective.candidates[_greedy(objective, options.top, batch)]


def _greedy(objective: Objective, top: int, batch: int) -> Indexes:
    """Since gains only fall, a gain is computed again only while it might be the best (Minoux 1978)."""
    bounds = np.full(len(objective.candidates), np.inf)
    picks: list[int] = []
    while len(picks) < min(top, len(bounds)):
        likeliest = np.argpartition(-bounds, min(batch, len(bounds)) - 1)[:batch]
        bounds[likeliest] = objective.gains(likeliest)
        best = bounds[likeliest].max()
        rivals = np.flatnonzero((bounds >= best) & (bounds > 0))
        rivals = rivals[np.argsort(-bounds[rivals])]
        for start in range(0, len(rivals), batch):
            rows = rivals[start : start + batch]
            if bounds[rows[0]] < best:
                break
            bounds[rows] = objective.gains(rows)
            best = max(best, bounds[rows].max())
        if best <= 0:
            break
        picks.append(int(bounds.argmax()))
        objective.pick(picks[-1])
    return np.array(picks, dtype=np.int64)


def _objective(found: RuleSet, summary: Summary, options: RiskOptions) -> Objective:
    rules = found.rules
    if summary is Summary.RPGLOBAL:
        return RuleCover(rules, _near_subsets(found, options.delta), rules.mean_residual)
    if summary is Summary.APRX:
        inside = _faithful_subsets(found, rules, options.alpha)
        seeds = np.argsort(-(inside @ rules.mean_residual), kind="stable")[:EXTENDED_RULES]
        extended = extensions(found, rules.sets[seeds])
        inside = sparse.vstack([inside, _faithful_subsets(found, extended, options.alpha)], format="csr")
        return RuleCover(joined([rules, extended]), inside, rules.mean_residual)
    telling = rules[~found.redundant(rules)]
    if summary is Summary.TOPK:
        return UnsharedRisk(found, telling)
    own = patients_own(found)
    return CaseCover(found, joined([telling, own[~found.redundant(own)]]))


class RuleCover:
    """APRX-COLLECTION and RPGlobal: the summed `y` of the rules that a candidate is first to stand for."""

    def __init__(self, candidates: Groups, stands_for: sparse.csr_array, risks: Floats) -> None:
        self.candidates, self.stands_for, self.risks = candidates, stands_for, risks

    def gains(self, rows: Indexes) -> Floats:
        gains: Floats = self.stands_for[rows] @ self.risks
        return gains

    def pick(self, row: int) -> None:
        self.risks[self.stands_for[[row]].indices] = 0


class UnsharedRisk:
    """TopK: `y`, less the most of it that any one earlier pick accounts for."""

    def __init__(self, found: RuleSet, candidates: Groups) -> None:
        self.candidates, self.bits, self.risks = candidates, found.population.bits, candidates.mean_residual
        self.picks: list[int] = []

    def gains(self, rows: Indexes) -> Floats:
        shared = np.zeros(len(rows))
        if self.picks:
            sets, patients = self.candidates.sets, self.candidates.patients
            vectors = covers(self.bits, sets[rows])
            for pick, picked in zip(self.picks, covers(self.bits, sets[self.picks]), strict=True):
                both = sizes(vectors & picked)
                similarity = both / (patients[rows] + patients[pick] - both)
                shared = np.maximum(shared, similarity * np.minimum(self.risks[rows], self.risks[pick]))
        return self.risks[rows] - shared

    def pick(self, row: int) -> None:
        self.picks.append(row)


class CaseCover:
    """BUS: the cases that no earlier pick covers, each counted once and once more for every item.

    A case counts for the share of the candidate's cases that is in excess. Counted in full, the commonest
    item would always come first, however slight its risk.
    """

    def __init__(self, found: RuleSet, candidates: Groups) -> None:
        self.candidates, self.bits = candidates, found.population.case_bits
        self.uncovered = self.bits[-1].copy()
        self.worth = (1 - 1 / candidates.ratio) * (1 + lengths_of(candidates.sets))

    def gains(self, rows: Indexes) -> Floats:
        return sizes(covers(self.bits, self.candidates.sets[rows]) & self.uncovered) * self.worth[rows]

    def pick(self, row: int) -> None:
        self.uncovered &= ~covers(self.bits, self.candidates.sets[[row]])[0]


def _near_subsets(found: RuleSet, delta: float) -> sparse.csr_array:
    """Rules by rules: the subsets of each that cover nearly the same patients."""
    owner, rule = found.rules_inside(found.rules)
    near = found.rules.patients[owner] > (1 - delta) * found.rules.patients[rule]
    return _matrix(owner[near], rule[near], len(found.rules), len(found.rules))


def _faithful_subsets(found: RuleSet, groups: Groups, alpha: float) -> sparse.csr_array:
    """Groups by rules: the rules inside each, unless it implies `alpha` false ones for each, or more."""
    owner, rule = found.rules_inside(groups)
    searched = range(1, len(found.tested) + 1)
    subsets = np.array([sum(math.comb(n, k) for k in searched) for n in range(groups.sets.shape[1] + 1)])
    true = np.bincount(owner, minlength=len(groups))
    faithful = ((subsets[lengths_of(groups.sets)] - true) / np.maximum(true, 1) < alpha)[owner]
    return _matrix(owner[faithful], rule[faithful], len(groups), len(found.rules))


def _matrix(rows: Indexes, columns: Indexes, *shape: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)
