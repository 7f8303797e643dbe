"""Puts every antecedent item of a rule to the test, and says what the rule comes to."""

from enum import IntEnum
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from miner.cohort import Cohort
from miner.covers import build_index, distinct_rows, falling
from miner.data_check.mantel_haenszel import ADJUSTED, AGE_SEX, CRUDE, WITH_BOTH, run_tests
from miner.data_check.strata import Strata
from miner.data_check.tallies import tally_sets
from miner.kernels import Bools, Floats, Indexes, Longs, spans
from miner.options import MiningOptions
from miner.prefix_graph import Ranking
from miner.privacy import MIN_PATIENTS
from miner.search_space import count_rules

# The chance that even one false rule holds, among all that the search could have found.
ALPHA = 0.05
# Bounds the memory of a batch.
TESTS_PER_BATCH = 1 << 19
# Floats end soon after this, and nothing passes such a correction anyway.
MAX_CORRECTION = 10**300
MAX_SEARCHED = 2**63 - 1


class Result(IntEnum):
    HOLDS = 0
    ADDS_NOTHING = 1
    TOO_FEW = 2
    CONFOUNDED = 3
    CHANCE = 4


class Findings(NamedTuple):
    """By rule. All after `weakest`, a rank, describe that item; the last two have a column per adjustment."""

    result: Longs
    patients: Longs
    weakest: Indexes
    z: Floats
    p_value: Floats
    survives_age_and_sex: Bools
    log_odds: Floats
    error: Floats


class Checker:
    """Holds a cohort's visits, indexed by stratum, and the correction for one search."""

    def __init__(self, cohort: Cohort, options: MiningOptions, threads: int) -> None:
        transactions = cohort.transactions
        self.threads = threads
        self.ranking = Ranking.of(transactions, options.count_floor(len(transactions)), threads)
        self.strata = Strata.of(cohort)
        self.index = build_index(transactions, self.ranking, self.strata.order)
        longest = int(min(transactions.lengths.max(initial=0), len(self.ranking)))
        self.longest = min(longest, options.max_length or longest)
        self.max_consequent = options.max_consequent or (self.longest if options.closed else 1)

    def searched(self, length: int) -> int:
        """How many rules of this length the search could have found."""
        return count_rules(len(self.ranking), length, self.max_consequent)

    def searched_in_all(self) -> int:
        """How many rules the search could have found, up to the largest number that a database holds."""
        total = 0
        for length in range(2, self.longest + 1):
            if (total := total + self.searched(length)) > MAX_SEARCHED:
                return MAX_SEARCHED
        return total

    def count_patients(self, sets: Indexes) -> Longs:
        distinct, places = distinct_rows(sets)
        batches = (distinct[first:last] for first, last in spans(0, len(distinct), TESTS_PER_BATCH))
        counts = [
            tally_sets(self.index, self.strata, batch, np.ones(len(batch), np.bool_), self.threads).patients
            for batch in batches
        ]
        return np.concatenate(counts)[places]

    def check(self, antecedents: Indexes, consequents: Indexes) -> Findings:
        """Checks each rule on its own, so none comes out as `ADDS_NOTHING`."""
        batches = spans(0, len(antecedents), max(1, TESTS_PER_BATCH // antecedents.shape[1])) or [(0, 0)]
        parts = [self._check(antecedents[first:last], consequents[first:last]) for first, last in batches]
        return Findings(*map(np.concatenate, zip(*parts, strict=True)))

    def _correction(self, lengths: Longs) -> tuple[Floats, Floats]:
        """The factor on a p-value, and the z-score that passes. Each length gets an equal share (Webb 2008)."""
        distinct, places = np.unique(lengths, return_inverse=True)
        factors = [float(min(self.searched(int(n)) * (self.longest - 1), MAX_CORRECTION)) for n in distinct]
        critical = [-NormalDist().inv_cdf(ALPHA / factor) for factor in factors]
        return np.array(factors)[places], np.array(critical)[places]

    def _check(self, antecedents: Indexes, consequents: Indexes) -> Findings:
        rule, position = np.nonzero(antecedents)
        others = antecedents[rule]
        others[np.arange(len(rule)), position] = 0
        blocks = [(others, 0), (others, consequents[rule]), (antecedents, 0), (antecedents, consequents)]
        width = antecedents.shape[1]
        ends = np.cumsum([len(left) for left, _ in blocks])
        rows = np.empty((ends[-1], width + consequents.shape[1]), np.uint32)
        for block, (left, right) in zip(np.split(rows, ends[:-1]), blocks, strict=True):
            block[:, :width], block[:, width:] = left, right
        sets, places = distinct_rows(falling(rows))
        alone, concluded, exposed, joint = np.split(places, ends[:-1])
        tests = np.column_stack([alone, concluded, exposed[rule], joint[rule]])
        by_patient = np.zeros(len(sets), np.bool_)
        by_patient[tests[:, WITH_BOTH]] = True
        tallies = tally_sets(self.index, self.strata, sets, by_patient, self.threads)
        outcomes = run_tests(tallies, tests, self.strata.groups, self.threads)

        sizes = np.count_nonzero(antecedents, axis=1)
        factor, critical = self._correction(sizes + np.count_nonzero(consequents, axis=1))
        passes = outcomes.z >= critical[rule, None]
        refuted = ~passes[:, ADJUSTED] & (outcomes.reach >= critical[rule])
        firsts = np.cumsum(sizes) - sizes
        # An item that failed a fair test decides the rule before one that had no chance to pass.
        ranked = np.full(antecedents.shape, np.inf)
        ranked[rule, position] = outcomes.z[:, ADJUSTED]
        is_refuted = np.logical_or.reduceat(refuted, firsts)
        spared = is_refuted[rule] & ~refuted
        ranked[rule[spared], position[spared]] = np.inf
        weakest = firsts + ranked.argmin(axis=1)
        all_pass = np.logical_and.reduceat(passes, firsts)
        patients = tallies.patients[joint]
        result = np.select(
            [all_pass[:, ADJUSTED] & (patients >= MIN_PATIENTS), ~is_refuted, all_pass[:, CRUDE]],
            [Result.HOLDS, Result.TOO_FEW, Result.CONFOUNDED],
            Result.CHANCE,
        )
        return Findings(
            result=result,
            patients=patients,
            weakest=antecedents[rule[weakest], position[weakest]],
            z=outcomes.z[weakest, ADJUSTED],
            p_value=np.minimum(outcomes.p_value[weakest] * factor, 1),
            survives_age_and_sex=passes[weakest, AGE_SEX],
            log_odds=outcomes.log_odds[weakest],
            error=outcomes.error[weakest],
        )
