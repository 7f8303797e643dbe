"""Puts every antecedent item of a rule to the test, and says what the rule comes to."""

from enum import IntEnum
from itertools import starmap
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from miner.cohort import Cohort
from miner.covers import build_index, distinct_rows, falling
from miner.data_check.mantel_haenszel import ADJUSTED, AGE_SEX, CRUDE, Outcomes, run_tests
from miner.data_check.strata import Strata
from miner.data_check.tallies import tally_sets
from miner.kernels import Bools, Floats, Indexes, Longs, even_spans, spans
from miner.options import MiningOptions
from miner.prefix_graph import Ranking
from miner.privacy import MIN_PATIENTS
from miner.rules import stacked
from miner.search_space import count_rules

# The chance that even one false rule holds, among all that the search could have found.
ALPHA = 0.05
# Bounds the memory of a batch.
SETS_PER_BATCH = 1 << 20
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
    """By rule. Those after `weakest` (a rank, or 0) describe that item; the last two by adjustment."""

    result: Longs
    patients: Longs
    weakest: Indexes
    z: Floats
    p_value: Floats
    survives_age_and_sex: Bools
    log_odds: Floats
    error: Floats

    def take(self, rules: slice | Longs) -> "Findings":
        """A slice gives views, which can be written to."""
        columns: list[Any] = [column[rules] for column in self]
        return Findings(*columns)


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
        batches = (distinct[first:last] for first, last in spans(0, len(distinct), SETS_PER_BATCH))
        counts = [
            tally_sets(self.index, self.strata, batch, np.ones(len(batch), np.bool_), self.threads).patients
            for batch in batches
        ]
        return np.concatenate(counts)[places]

    def check(self, antecedents: Indexes, consequents: Indexes, tested: Bools) -> Findings:
        """Checks each rule on its own, so none comes out as `ADDS_NOTHING`.

        A rule that too few patients share is not tested. Clear `tested` where that is plain already.
        """
        size = len(antecedents)
        findings = Findings(
            result=np.full(size, Result.TOO_FEW),
            patients=np.empty(size, np.int64),
            weakest=np.zeros(size, np.uint32),
            z=np.zeros(size),
            p_value=np.full(size, np.nan),
            survives_age_and_sex=np.zeros(size, np.bool_),
            log_odds=np.full((size, 3), np.nan),
            error=np.full((size, 3), np.nan),
        )
        loads = 1 + tested * (1 + 2 * np.count_nonzero(antecedents, axis=1))
        for batch in starmap(slice, even_spans(loads, loads.sum() // SETS_PER_BATCH + 1)):
            self._check(antecedents[batch], consequents[batch], tested[batch], findings.take(batch))
        return findings

    def _check(self, antecedents: Indexes, consequents: Indexes, tested: Bools, findings: Findings) -> None:
        rule, position = np.nonzero(antecedents * tested[:, None])
        others = antecedents[rule]
        others[np.arange(len(rule)), position] = 0
        blocks = [others, np.hstack([others, consequents[rule]]), antecedents[tested]]
        blocks.append(np.hstack([antecedents, consequents]))
        sets, places = distinct_rows(falling(stacked(blocks, 0).view(np.uint32)))
        alone, concluded, exposed, joint = np.split(places, np.cumsum([len(block) for block in blocks[:-1]]))
        by_patient = np.zeros(len(sets), np.bool_)
        by_patient[joint] = True
        tallies = tally_sets(self.index, self.strata, sets, by_patient, self.threads)
        findings.patients[:] = tallies.patients[joint]

        tests = np.column_stack([alone, concluded, exposed[np.cumsum(tested)[rule] - 1], joint[rule]])
        shared = findings.patients[rule] >= MIN_PATIENTS
        if shared.any():
            rule, position = rule[shared], position[shared]
            outcomes = run_tests(tallies, tests[shared], self.strata.groups, self.threads)
            lengths = np.count_nonzero(blocks[-1], axis=1)[rule]
            self._conclude(rule, antecedents[rule, position], lengths, outcomes, findings)

    def _conclude(
        self, rule: Longs, item: Indexes, lengths: Longs, outcomes: Outcomes, findings: Findings
    ) -> None:
        """All but `findings` go by test, and a rule's tests lie together."""
        factor, critical = self._correction(lengths)
        passes = outcomes.z >= critical[:, None]
        refuted = ~passes[:, ADJUSTED] & (outcomes.reach >= critical)
        firsts = np.flatnonzero(np.diff(rule, prepend=-1))
        # An item that failed a fair test decides the rule before one that had no chance to pass.
        weakest = np.lexsort([outcomes.z[:, ADJUSTED], ~refuted, rule])[firsts]
        all_pass, rules = np.logical_and.reduceat(passes, firsts), rule[firsts]
        findings.result[rules] = np.select(
            [all_pass[:, ADJUSTED], ~refuted[weakest], all_pass[:, CRUDE]],
            [Result.HOLDS, Result.TOO_FEW, Result.CONFOUNDED],
            Result.CHANCE,
        )
        findings.weakest[rules] = item[weakest]
        findings.z[rules] = outcomes.z[weakest, ADJUSTED]
        findings.p_value[rules] = np.minimum(outcomes.p_value[weakest] * factor[weakest], 1)
        findings.survives_age_and_sex[rules] = passes[weakest, AGE_SEX]
        findings.log_odds[rules], findings.error[rules] = outcomes.log_odds[weakest], outcomes.error[weakest]

    def _correction(self, lengths: Longs) -> tuple[Floats, Floats]:
        """The factor on a p-value, and the z-score that passes. Lengths share `ALPHA` equally (Webb 2008)."""
        distinct, places = np.unique(lengths, return_inverse=True)
        factors = [float(min(self.searched(int(n)) * (self.longest - 1), MAX_CORRECTION)) for n in distinct]
        critical = [-NormalDist().inv_cdf(ALPHA / factor) for factor in factors]
        return np.array(factors)[places], np.array(critical)[places]
