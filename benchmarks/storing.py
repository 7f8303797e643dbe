"""Storing a large extract: the time, the memory, and how long another writer is kept waiting meanwhile.

python -m benchmarks.storing [--rows N] [--database sqlite|postgresql]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import MIR, duration, met, print_table, run_process
from tests.services import Postgres

TARGET_ROWS = 10_000_000
TARGET_SECONDS = {"sqlite": 60, "postgresql": 30}
TARGET_MB = 2048
# Of the generator's cohorts.
ROWS_PER_VISIT = 3.2


def keep_writing(waits: list[float], stop: threading.Event) -> None:
    from mir_web.accounts import audit

    while not stop.wait(0.05):
        start = time.perf_counter()
        audit.record(user=None, action="benchmark")
        waits.append(time.perf_counter() - start)


def store(extract: Path) -> None:
    """Take an upload as a worker does, then delete it, and print what was measured."""
    from mir_web.startup import prepare_site

    prepare_site()
    from django.contrib.auth.models import User
    from django.core.files import File

    from mir_web.cohorts.actions import delete_cohort, upload_cohort
    from mir_web.jobs.runner import run_here

    owner = User.objects.create_user("benchmark")
    with extract.open("rb") as file:
        cohort = upload_cohort(files=[File(file)], owner=owner)
    waits: list[float] = []
    stop = threading.Event()
    threading.Thread(target=keep_writing, args=(waits, stop), daemon=True).start()
    start, cpu = time.perf_counter(), time.process_time()
    run_here(cohort)
    stored, cpu = time.perf_counter(), time.process_time() - cpu
    if cohort.status != "done":
        raise SystemExit(cohort.message)
    delete_cohort(cohort=cohort, user=owner)
    stop.set()
    counts = {"rows": cohort.report["rows"], "visits": cohort.visit_count}
    times = {"store": stored - start, "cpu": cpu, "delete": time.perf_counter() - stored, "wait": max(waits)}
    print(json.dumps(counts | times))


def measure(database: str, extract: Path) -> list[object]:
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        url = stack.enter_context(Postgres()).url if database == "postgresql" else ""
        env = {"MIR_HOME": home, "DATABASE_URL": url, "REDIS_URL": ""}
        run = run_process([sys.executable, "-m", "benchmarks.storing", "--store", extract], env=env)
    if run.failure:
        raise SystemExit(f"{database}: {run.failure}")
    found = json.loads(run.output)
    quick = found["store"] < TARGET_SECONDS[database] and run.peak_mb < TARGET_MB
    return [
        database,
        *(f"{found[name]:,}" for name in ("rows", "visits")),
        *(duration(found[name]) for name in ("store", "cpu", "delete", "wait")),
        f"{run.peak_mb:,.0f} MB",
        met(quick) if found["rows"] >= TARGET_ROWS else "too small to tell",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=TARGET_ROWS)
    parser.add_argument("--database", choices=list(TARGET_SECONDS))
    parser.add_argument("--extract", type=Path, help="a long CSV to use in place of a generated one")
    parser.add_argument("--store", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.store:
        return store(options.store)
    databases = [options.database] if options.database else list(TARGET_SECONDS)[: 1 + Postgres.installed]
    with tempfile.TemporaryDirectory() as folder:
        extract = options.extract or Path(folder, "extract.csv")
        if not options.extract:
            visits = str(round(options.rows / ROWS_PER_VISIT))
            subprocess.run([*MIR, "generate", extract, "--visits", visits], check=True)
        rows = [measure(database, extract) for database in databases]
    header = [
        "database",
        "rows",
        "visits",
        "read and store",
        "CPU",
        "delete",
        "longest wait",
        "peak",
        "target",
    ]
    return print_table("Storing an upload", header, rows)


if __name__ == "__main__":
    main()
