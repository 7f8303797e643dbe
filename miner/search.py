"""From a cohort and its options to checked rules, or to itemsets."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl

from miner.advice import nothing_found
from miner.bases import closed_rules
from miner.closed import closed_itemsets
from miner.cohort import Cohort
from miner.constraints import Constraints
from miner.covers import as_ranks
from miner.data_check.checker import Checker
from miner.data_check.report import check_rules
from miner.itemsets import FrequentItemsets, frequent_itemsets
from miner.kernels import Ints, thread_count
from miner.options import MiningOptions
from miner.rule_generation import association_rules
from miner.rules import Rules

LEADING_COLUMNS = ("antecedent", "consequent", "count", "patients", "confidence", "lift", "data_check")


@dataclass(frozen=True, eq=False)
class MinedRules:
    """`frame` has the strongest rule first. `searched` is how many rules the search could have found."""

    frame: pl.DataFrame
    options: MiningOptions
    searched: int


def mine_rules(cohort: Cohort, options: MiningOptions, *, threads: int | None = None) -> MinedRules:
    """Raises `NothingFoundError` or `SearchTooLargeError`, each naming the threshold to change."""
    visits = len(cohort.transactions)
    options = options.for_mining(visits)
    search = _Search(cohort, options, thread_count(threads))
    rules = search.rules(options)
    if len(rules):
        search.itemsets.cache_clear()
        checker = Checker(cohort, options, search.threads)
        rules, checks = check_rules(checker, rules, options.min_patients or 1)
    if not len(rules):
        raise nothing_found(search.measures, options, visits)
    frame = rules.to_frame().hstack(checks).select(*LEADING_COLUMNS, pl.exclude(LEADING_COLUMNS))
    if options.closed:
        exact = pl.col("count") == pl.col("antecedent_count")
        frame = frame.with_columns(
            basis=pl.when(exact).then(pl.lit("exact")).otherwise(pl.lit("approximate"))
        )
    return MinedRules(frame, options, checker.searched_in_all())


def mine_itemsets(cohort: Cohort, options: MiningOptions, *, threads: int | None = None) -> pl.DataFrame:
    """The frequent or closed itemsets, commonest first, as `items`, `count` and `support`."""
    visits = len(cohort.transactions)
    options = replace(options.for_mining(visits), min_confidence=None, min_lift=None)
    search = _Search(cohort, options, thread_count(threads))
    if not len(frame := search.itemset_frame(options)):
        raise nothing_found(search.itemset_frame, options, visits, "itemset")
    return frame.sort("count", descending=True, maintain_order=True)


class _Search:
    """One cohort under one set of constraints, searched with whatever thresholds are asked for."""

    def __init__(self, cohort: Cohort, options: MiningOptions, threads: int) -> None:
        self.cohort, self.max_length, self.threads = cohort, options.max_length, threads
        self.constraints = Constraints(cohort, options)
        self.transactions = self.constraints.transactions()
        self.itemsets = lru_cache(maxsize=1)(self._itemsets)

    def _itemsets(self, floor: int) -> FrequentItemsets:
        return frequent_itemsets(self.transactions, floor, max_length=self.max_length, threads=self.threads)

    def rules(self, options: MiningOptions) -> Rules:
        """The rules that meet every threshold but the one on patients."""
        floor = options.count_floor(len(self.transactions))
        confidence, lift = options.min_confidence or 0, options.min_lift or 0
        if not options.closed:
            return association_rules(
                self.itemsets(floor),
                confidence,
                min_lift=lift,
                max_consequent=options.max_consequent or 1,
                keep_redundant=options.keep_redundant,
                where=self.constraints.allow_rules,
            )
        rules = closed_rules(
            self.transactions,
            floor,
            min_confidence=confidence,
            max_length=self.max_length,
            threads=self.threads,
        )
        too_long = rules.consequent[:, options.max_consequent or rules.consequent.shape[1] :] < len(
            rules.names
        )
        return rules.take(self.constraints.allow_rules(rules) & (rules.lift >= lift) & ~too_long.any(axis=1))

    def measures(self, options: MiningOptions) -> pl.DataFrame:
        rules = self.rules(options)
        frame = pl.DataFrame(
            {name: getattr(rules, name) for name in ("count", "support", "confidence", "lift")}
        )
        return self._shared_enough(frame, np.hstack([rules.antecedent, rules.consequent]), options)

    def itemset_frame(self, options: MiningOptions) -> pl.DataFrame:
        mine = closed_itemsets if options.closed else frequent_itemsets
        floor = options.count_floor(len(self.transactions))
        itemsets = mine(self.transactions, floor, max_length=self.max_length, threads=self.threads)
        allowed = self.constraints.allow_itemsets(itemsets.sets)
        frame = itemsets.to_frame().filter(allowed)
        if not options.min_patients:
            return frame
        return self._shared_enough(frame, itemsets.sets.to_padded(np.flatnonzero(allowed)), options)

    def _shared_enough(self, frame: pl.DataFrame, sets: Ints, options: MiningOptions) -> pl.DataFrame:
        """The rows whose items enough patients share, with that number."""
        if not options.min_patients or not len(frame):
            return frame
        checker = Checker(self.cohort, options, self.threads)
        patients = checker.count_patients(as_ranks(sets, checker.ranking))
        return frame.with_columns(patients=patients).filter(patients >= options.min_patients)
