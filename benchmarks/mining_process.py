"""`mir mine` as a whole process, file to file, beside a script that does the same with pyfim."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MIR, Process, duration, met, print_table, run_process
from benchmarks.mining import THESIS_ITEMS, THESIS_VISITS

MIN_COUNT, MIN_CONFIDENCE = 5, 0.65
THRESHOLDS = ["--min-count", str(MIN_COUNT), "--min-confidence", str(MIN_CONFIDENCE)]


def with_pyfim(extract: str, out: str) -> None:
    """The peer, written for speed. It neither prunes redundant rules nor checks any against the data."""
    import fim
    import polars as pl

    rows = pl.scan_csv(extract, schema_overrides={"icd9_code": pl.String})
    baskets = rows.group_by("visit_id").agg("icd9_code").collect()["icd9_code"].to_list()
    rules = fim.eclat(
        baskets, "r", supp=-MIN_COUNT, conf=100 * MIN_CONFIDENCE, zmin=2, mode="o", report="acl"
    )
    columns = ["antecedent", "consequent", "count", "confidence", "lift"]
    records = [("; ".join(sorted(antecedent)), consequent, *rest) for consequent, antecedent, *rest in rules]
    pl.DataFrame(records, columns, orient="row").write_csv(out)


def best(command: list[str | Path], repeats: int = 2, env: dict[str, str] | None = None) -> Process:
    runs = [run_process(command, env=env) for _ in range(repeats)]
    if runs[0].failure:
        raise SystemExit(runs[0].failure)
    return min(runs, key=lambda run: run.seconds)


def rules_in(path: Path) -> set[tuple[frozenset[str], str, int]]:
    import polars as pl

    rows = pl.read_csv(path, infer_schema=False).select("antecedent", "consequent", "count").rows()
    return {
        (frozenset(antecedent.split("; ")), consequent, int(count)) for antecedent, consequent, count in rows
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large, ours, theirs = (folder / f"{stem}.csv" for stem in ("small", "large", "ours", "theirs"))
        best([*MIR, "generate", small, "--visits", "2000"], 1)
        best([*MIR, "generate", large, "--visits", str(THESIS_VISITS), "--items", str(THESIS_ITEMS)], 1)
        on_small = [*MIR, "mine", small, *THRESHOLDS, "--out", ours]
        first = best(on_small, 1, {"NUMBA_CACHE_DIR": str(folder / "empty")})
        later, usage = best(on_small, 4), best([*MIR, "--help"], 4)
        on_large = [*MIR, "mine", large, *THRESHOLDS, "--out", ours]
        pruned, everything = best(on_large), best([*on_large, "--keep-redundant"])
        script = (
            f"from benchmarks.mining_process import with_pyfim; with_pyfim({str(large)!r}, {str(theirs)!r})"
        )
        peer = best([sys.executable, "-c", script])
        if rules_in(ours) != rules_in(theirs):
            raise SystemExit("The answers differ.")
    ratio = peer.seconds / pruned.seconds
    rows = [
        ("`mir --help`", usage, f"0.5 s {met(usage.seconds <= 0.5)}"),
        ("`mir mine`, 2,000 visits, first run", first, ""),
        ("the same, later runs", later, f"2 s {met(later.seconds <= 2)}"),
        ("`mir mine`, thesis scale", pruned, f"{ratio:.1f}x; 2x {met(ratio >= 2)}"),
        ("with `--keep-redundant`", everything, f"{peer.seconds / everything.seconds:.1f}x; answers equal"),
        ("polars and pyfim, with no data check", peer, ""),
    ]
    print_table(
        "Whole processes",
        ["run", "time", "CPU time", "peak memory", "target"],
        [
            [label, duration(run.seconds), duration(run.cpu_seconds), f"{run.peak_mb:,.0f} MB", target]
            for label, run, target in rows
        ],
    )


if __name__ == "__main__":
    main()
