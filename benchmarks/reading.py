"""Reading a long CSV, by itself and as part of a whole `mir mine` beside a script that uses pyfim."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MIR, Process, duration, met, print_table, run_process

THESIS_VISITS = 3_115_630
ROWS = 10_000_000
SMALL_VISITS = 2_000
MIN_COUNT, MIN_CONFIDENCE = 5, 0.65

_READ = """
import sys, time
start = time.perf_counter()
from miner.extracts import read_extract
report = read_extract([sys.argv[1]]).report
print(report.rows, time.perf_counter() - start)
"""
_CUT = """
import sys, polars as pl
rows = pl.read_csv(sys.argv[1], infer_schema=False, n_rows=int(sys.argv[2]))
rows.write_csv(sys.argv[3])
rows.sample(fraction=1, shuffle=True, seed=0).write_csv(sys.argv[4])
"""
# What a researcher would write, with the quickest way to load the file that we found for it.
_PYFIM = """
import csv, sys, fim, polars as pl
rows = pl.read_csv(sys.argv[1], columns=["visit_id", "icd9_code"], schema_overrides={"icd9_code": pl.String})
baskets = rows.group_by("visit_id").agg("icd9_code")["icd9_code"].to_list()
least, confidence = int(sys.argv[3]), float(sys.argv[4])
rules = fim.fpgrowth(baskets, target="r", supp=-least, conf=100 * confidence, zmin=2, report="acl", mode="o")
with open(sys.argv[2], "w", newline="") as file:
    csv.writer(file).writerows((";".join(body), head, *measures) for head, body, *measures in rules)
"""


def _run(*command: str | Path | int | float) -> Process:
    process = run_process([str(part) for part in command])
    if process.failure:
        raise SystemExit(process.failure)
    return process


def _lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def _reading(folder: Path, extract: Path) -> None:
    in_order, shuffled = folder / "in-order.csv", folder / "shuffled.csv"
    _run(sys.executable, "-c", _CUT, extract, ROWS, in_order, shuffled)
    rows = []
    for name, path in (("in order of visit", in_order), ("shuffled", shuffled)):
        process = _run(sys.executable, "-c", _READ, path)
        count, seconds = process.output.split()
        holds = float(seconds) < 6 and process.peak_mb < 2048
        times = duration(float(seconds)), duration(process.cpu_seconds)
        rows.append((name, f"{int(count):,}", *times, f"{process.peak_mb:,.0f} MB", met(holds)))
    print_table("Reading a long CSV", ("rows", "count", "time", "CPU", "peak memory", "6 s, 2 GB"), rows)


def _whole_process(folder: Path, extract: Path, small: Path) -> None:
    ours, theirs = folder / "ours.csv", folder / "theirs.csv"
    flags = ("--min-count", MIN_COUNT, "--min-confidence", MIN_CONFIDENCE, "--keep-redundant", "--out", ours)
    _run(*MIR, "mine", small, *flags)
    quick = _run(*MIR, "mine", small, *flags)
    mir = _run(*MIR, "mine", extract, *flags)
    peer = _run(sys.executable, "-c", _PYFIM, extract, theirs, MIN_COUNT, MIN_CONFIDENCE)
    ratio = peer.seconds / mir.seconds
    rows = [
        (name, rules, duration(each.seconds), duration(each.cpu_seconds), f"{each.peak_mb:,.0f} MB", target)
        for name, rules, each, target in (
            ("mir mine", f"{_lines(ours) - 1:,}", mir, f"{ratio:.1f}x; 2x {met(ratio >= 2)}"),
            ("polars and pyfim", f"{_lines(theirs):,}", peer, ""),
            (f"mir mine, {SMALL_VISITS:,} visits", "", quick, f"2 s {met(quick.seconds < 2)}"),
        )
    ]
    print_table("File to file", ("program", "rules", "time", "CPU", "peak memory", "target"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=THESIS_VISITS)
    visits = parser.parse_args().visits
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        extract, small = folder / "extract.csv", folder / "small.csv"
        _run(*MIR, "generate", extract, "--visits", visits)
        _run(*MIR, "generate", small, "--visits", SMALL_VISITS)
        _reading(folder, extract)
        _whole_process(folder, extract, small)


if __name__ == "__main__":
    main()
