"""Slow, obvious twins of the risk rules and their summaries, on Python sets."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from scipy import stats

from miner.risk.cox import fit_cox
from miner.risk.expectation import demographics


def subsets(itemset, longest):
    return [frozenset(each) for k in range(1, longest + 1) for each in combinations(itemset, k)]


class Naive:
    def __init__(self, study, options):
        self.options, self.event = options, study.event
        self.expected = fit_cox(study.days, study.event, demographics(study.age, study.sex)).expected
        self.floor = options.patient_floor(len(study))
        baskets = [frozenset(basket) for basket in study.transactions.to_baskets()]
        self.cover = cache(lambda itemset: frozenset(i for i, held in enumerate(baskets) if itemset <= held))
        self.items = frozenset(
            name for name in study.transactions.names if len(self.cover(frozenset([name]))) >= self.floor
        )
        self.baskets = {basket & self.items for basket in baskets}
        self.tested = [each for each in subsets(self.items, options.max_length) if self.common(each)]
        self.rules = {each for each in self.tested if self.passes(each)}

    def common(self, itemset):
        return len(self.cover(itemset)) >= self.floor

    def events(self, itemset):
        patients = sorted(self.cover(itemset))
        return int(self.event[patients].sum()), sum(self.expected[patients].tolist())

    def passes(self, itemset):
        if not itemset or not self.common(itemset):
            return False
        k = len(itemset)
        rivals = sum(len(each) == k for each in self.tested) or comb(len(self.items), k)
        observed, expected = self.events(itemset)
        return stats.poisson.sf(observed - 1, expected) <= 0.05 / 2**k / rivals

    def risk(self, itemset):
        observed, expected = self.events(itemset)
        return (observed - expected) / len(self.cover(itemset))

    def ratio(self, itemset):
        return np.divide(*self.events(itemset))

    def redundant(self, itemset):
        return any(rule < itemset and self.ratio(rule) >= self.ratio(itemset) for rule in self.rules)

    def rpc(self, one, other):
        return len(self.cover(one) & self.cover(other)) / len(self.cover(one) | self.cover(other))

    def candidates(self, summary):
        if summary == "aprx":
            extended = {rule | added for rule in self.rules for added in subsets(self.items, 2)}
            return self.rules | set(filter(self.passes, extended))
        if summary == "rpglobal":
            return self.rules
        own = set(filter(self.passes, self.baskets)) if summary == "bus" and self.rules else set()
        return {each for each in self.rules | own if not self.redundant(each)}

    def stands_for(self, summary, itemset):
        inside = {rule for rule in self.rules if rule <= itemset}
        if summary == "rpglobal":
            return {rule for rule in inside if self.rpc(rule, itemset) > 1 - self.options.delta}
        false = len(subsets(itemset, self.options.max_length)) - len(inside)
        return inside if inside and false / len(inside) < self.options.alpha else set()

    def gain(self, summary, itemset, picks):
        if summary == "topk":
            shared = (self.rpc(pick, itemset) * min(self.risk(pick), self.risk(itemset)) for pick in picks)
            return self.risk(itemset) - max(shared, default=0)
        if summary == "bus":
            new = self.cover(itemset).difference(*map(self.cover, picks))
            return (
                sum(self.event[patient] for patient in new)
                * (1 + len(itemset))
                * (1 - 1 / self.ratio(itemset))
            )
        new = self.stands_for(summary, itemset).difference(
            *(self.stands_for(summary, each) for each in picks)
        )
        return sum(map(self.risk, new))

    def agrees(self, summary, picks):
        """Whether each pick is a best one at its turn, and the summary stops only when it must."""
        candidates = self.candidates(summary)
        for turn in range(min(len(picks) + 1, self.options.top)):
            gains = {each: self.gain(summary, each, picks[:turn]) for each in candidates}
            best = max(gains.values(), default=0)
            if turn == len(picks):
                return best < 1e-9
            if best <= 0 or gains.get(picks[turn], -1) < best - 1e-9:
                return False
        return len(picks) == self.options.top
