"""Reading a long CSV of ten million rows, in a fresh process that also imports the reader."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import MIR, Process, duration, met, print_table, run_process

ROWS = 10_000_000
# A generated visit has about three and a half rows.
VISITS = 3_000_000

_READ = """
import sys
from miner.extracts import read_extract
print(read_extract([sys.argv[1]]).report.rows)
"""
_CUT = """
import sys, polars as pl
rows = pl.read_csv(sys.argv[1], infer_schema=False, n_rows=int(sys.argv[2]))
rows.write_csv(sys.argv[3])
rows.sample(fraction=1, shuffle=True, seed=0).write_csv(sys.argv[4])
"""


def _run(*command: str | Path | int) -> Process:
    process = run_process([str(part) for part in command])
    if process.failure:
        raise SystemExit(process.failure)
    return process


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        whole, in_order, shuffled = (Path(folder, f"{name}.csv") for name in ("whole", "ordered", "shuffled"))
        _run(*MIR, "generate", whole, "--visits", VISITS)
        _run(sys.executable, "-c", _CUT, whole, ROWS, in_order, shuffled)
        for name, path in (("by visit", in_order), ("shuffled", shuffled)):
            process = _run(sys.executable, "-c", _READ, path)
            times = duration(process.seconds), duration(process.cpu_seconds)
            holds = process.seconds < 6 and process.peak_mb < 2048
            rows.append((name, f"{int(process.output):,}", *times, f"{process.peak_mb:,.0f} MB", met(holds)))
    print_table("Reading a long CSV", ("order", "rows", "time", "CPU", "peak memory", "6 s, 2 GB"), rows)


if __name__ == "__main__":
    main()
