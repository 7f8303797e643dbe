"""The data check against known truths: shuffled records, planted rules, and one frequent visitor."""

from dataclasses import replace

import numpy as np
import numpy.typing as npt
import polars as pl

from benchmarks.harness import data_folder, duration, print_table, timed
from miner import MiningOptions, Transactions, mine_rules
from miner.cohort import Cohort
from miner.extracts import read_extract
from miner.synthetic import CONFOUNDED_PAIR, PLANTED_RULES, generate_cohort

RESULTS = ("holds", "adds_nothing", "too_few", "confounded", "chance")


def shuffled(cohort: Cohort, seed: int) -> Cohort:
    """Deals the codes out again among visits of the same five-year age band, sex and number of items."""
    transactions, rng = cohort.transactions, np.random.default_rng(seed)
    stratum = pl.struct(pl.col("age") // 5, "sex", pl.Series(transactions.lengths).alias("items")).rank(
        "dense"
    )
    rows, items = transactions.pairs()
    strata = cohort.visits.select(stratum).to_series().to_numpy()[rows]
    dealt = np.empty_like(items)
    dealt[np.argsort(strata, kind="stable")] = items[np.argsort(strata + rng.random(len(items)))]
    return replace(
        cohort, transactions=Transactions.from_pairs(rows, dealt, len(transactions), transactions.names)
    )


def with_frequent_visitor(cohort: Cohort, items: npt.NDArray[np.int64], visits: int) -> Cohort:
    """Adds one patient, like the first in age and sex, whose visits all hold `items`."""
    names = cohort.transactions.names
    own = Transactions.from_padded(np.tile(np.sort(items), (visits, 1)), names)
    visit = cohort.visits.head(1).with_columns(patient=pl.lit(len(cohort.patients), pl.UInt32))
    return replace(
        cohort,
        transactions=Transactions.joined([cohort.transactions, own], names),
        visits=pl.concat([cohort.visits, visit[[0] * visits]]),
        patients=pl.concat([cohort.patients, cohort.patients.head(1)]),
    )


def _results(cohort: Cohort) -> dict[tuple[frozenset[str], str], str]:
    frame = mine_rules(cohort, MiningOptions(min_lift=0, keep_redundant=True).for_analysis(cohort)).frame
    return {
        (frozenset(a), c): result
        for a, (c,), result in frame["antecedent", "consequent", "data_check"].rows()
    }


def planted_results(cohort: Cohort) -> tuple[list[str | None], str | None]:
    """The result of each planted rule and of the confounded pair, or None where it was not even found."""
    results = _results(cohort)
    planted = [results.get((frozenset(rule.antecedent), rule.consequent)) for rule in PLANTED_RULES]
    return planted, results.get((frozenset(CONFOUNDED_PAIR[:1]), CONFOUNDED_PAIR[1]))


def generated_row(visits: int, seeds: int) -> list[object]:
    planted, confounded, newly_holding = [], 0, 0
    for seed in range(seeds):
        cohort = generate_cohort(visits, seed=seed)
        results, pair = planted_results(cohort)
        planted += results
        confounded += pair == "confounded"
        items = np.random.default_rng(seed).choice(
            np.argsort(-cohort.transactions.item_counts)[:100], 5, False
        )
        before, after = _results(cohort), _results(with_frequent_visitor(cohort, items, 500))
        newly_holding += sum(result == "holds" != before.get(rule) for rule, result in after.items())
    return [
        f"{visits:,}",
        f"{planted.count('holds') / len(planted):.1%}",
        f"{confounded} of {seeds}",
        newly_holding,
    ]


def nhds_row(name: str, cohort: Cohort) -> list[object]:
    timing = timed(lambda: mine_rules(cohort, MiningOptions().for_analysis(cohort)).frame, repeats=2)
    counts = [(timing.result["data_check"] == result).sum() for result in RESULTS]
    return [name, f"{len(timing.result):,}", *(f"{count:,}" for count in counts), duration(timing.seconds)]


def main() -> None:
    print_table(
        "The data check on generated cohorts, 10 seeds each",
        [
            "visits",
            "planted rules that hold",
            "pair is confounded",
            "rules that hold only with a 500-visit patient",
        ],
        [generated_row(visits, 10) for visits in (10_000, 20_000, 100_000)],
    )
    nhds = read_extract([data_folder() / "extracts/nhds-2010/nhds2010.csv.gz"]).cohort
    print_table(
        "The data check on NHDS, with the thresholds of `analyze`",
        ["records", "rules", *RESULTS, "mined and checked in"],
        [
            nhds_row("real", nhds),
            *(nhds_row(f"shuffled, seed {seed}", shuffled(nhds, seed)) for seed in range(3)),
        ],
    )


if __name__ == "__main__":
    main()
