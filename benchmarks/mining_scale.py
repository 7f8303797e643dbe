"""Time and memory from a tenth of the thesis's visits to ten times as many, at its support and confidence."""

import json
import sys

from benchmarks.harness import duration, peak_mb, print_table, run_process, timed
from benchmarks.mining import THESIS_ITEMS, THESIS_VISITS

# Visits, and the count that keeps the support the same. The smallest keeps 5, as 0.5 is no count.
SIZES = [(THESIS_VISITS // 10, 5), (THESIS_VISITS, 5), (THESIS_VISITS * 10, 50)]


def measure(visits: int, count: int) -> None:
    from miner import MiningOptions, association_rules, frequent_itemsets, mine_rules
    from miner.synthetic import generate_cohort

    options = MiningOptions(min_count=count, min_confidence=0.65)
    mine_rules(generate_cohort(2000), MiningOptions(min_count=5))
    cohort = generate_cohort(visits, items=THESIS_ITEMS)
    mined = timed(
        lambda: len(association_rules(frequent_itemsets(cohort.transactions, count), 0.65)), repeats=2
    )
    checked = timed(lambda: len(mine_rules(cohort, options).frame), repeats=1)
    row = [f"{visits:,}", count, f"{mined.result:,}", duration(mined.seconds), duration(checked.seconds)]
    print(json.dumps([*row, duration(checked.cpu_seconds), f"{peak_mb():,.0f} MB"]))


def main() -> None:
    rows = []
    for size in SIZES:
        run = run_process(
            [sys.executable, "-c", f"from benchmarks.mining_scale import measure; measure{size}"]
        )
        if run.failure:
            raise SystemExit(run.failure)
        rows.append(json.loads(run.output))
    header = [
        "visits",
        "count",
        "rules",
        "mined in",
        "pruned and checked in",
        "CPU time",
        "peak, with the cohort",
    ]
    print_table("Mining at scale", header, rows)


if __name__ == "__main__":
    main()
