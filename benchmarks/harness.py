"""What the benchmarks share: the real data, timing in and out of process, and the table they print."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

ROOT = Path(__file__).resolve().parent.parent
MIR = (sys.executable, str(ROOT / "manage.py"))
T = TypeVar("T")


def data_folder() -> Path:
    """The real data named by `MIR_TEST_DATA`. Without it a benchmark says so and ends."""
    folder = Path(os.environ.get("MIR_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        print("Skipped: set MIR_TEST_DATA to the folder of real data.", file=sys.stderr)
        raise SystemExit(0)
    return folder


@dataclass(frozen=True)
class Timing(Generic[T]):
    result: T
    seconds: float
    cpu_seconds: float


def timed(work: Callable[[], T], *, repeats: int = 5, budget: float = 3.0) -> Timing[T]:
    """The best of `repeats` runs, or of as many as start within `budget` seconds. Warm `work` up first."""
    deadline = time.perf_counter() + budget
    walls: list[float] = []
    cpus: list[float] = []
    while True:
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if len(walls) >= repeats or time.perf_counter() > deadline:
            return Timing(result, min(walls), min(cpus))
        del result


@dataclass(frozen=True)
class Process:
    """A finished child. `failure` is empty when it succeeded."""

    output: str
    seconds: float
    cpu_seconds: float
    peak_mb: float
    failure: str


def peak_mb(usage: resource.struct_rusage | None = None) -> float:
    """The most memory that a process has held: by default, this one."""
    usage = usage or resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def run_process(
    command: Sequence[str | Path], *, limit: float = 600, env: Mapping[str, str] | None = None
) -> Process:
    """Runs `command` with `env` added to the environment, and kills it after `limit` seconds.

    On Linux a child's peak memory is never below its parent's, so call this from a small process.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=output, stderr=errors, cwd=ROOT, env={**os.environ, **(env or {})}
        )
        watchdog = threading.Timer(limit, child.kill)
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        failure = ""
        if child.returncode:
            last_words = errors.read().strip().rpartition("\n")[2] or f"exit status {child.returncode}"
            failure = f"over {limit:g} s" if seconds >= limit else last_words
        return Process(output.read(), seconds, usage.ru_utime + usage.ru_stime, peak_mb(usage), failure)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def met(holds: bool) -> str:
    return "met" if holds else "NOT MET"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, ready for the docs."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n### {title}\n")
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |", flush=True)
