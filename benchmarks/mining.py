"""Mining beside pyfim, rusket and mlxtend.

Name cases or peers to run only those: `python -m benchmarks.mining chess pyfim`.
"""

import gzip
import json
import math
import os
import sys
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchmarks.harness import data_folder, duration, met, print_table, run_process
from benchmarks.mining_peers import THREADS, Case

THESIS_VISITS, THESIS_ITEMS = 3_115_630, 5_819
PEERS = {
    "pyfim": ["fpgrowth", "eclat", "apriori"],
    "rusket": ["fpgrowth", "eclat", "negfin", "fpgrowth dense", "eclat dense", "negfin dense"],
    "mlxtend": ["fpgrowth"],
}
# A peer gets time to start and read, and then twice what the best peer so far needed.
START_SECONDS, FIRST_LIMIT = 6, 180


@dataclass(frozen=True)
class Row:
    """`target` is the speed-up over the fastest peer on two threads."""

    name: str
    case: Case
    target: float


ROWS = [
    Row("thesis scale, count 5, rules at 65%", Case("thesis", 5, min_confidence=0.65), 10),
    Row("NHDS, count 20, up to 4 items", Case("nhds", 20, 4), 6),
    Row("T10I4D100K, 0.1%", Case("T10I4D100K", 100), 2),
    Row("chess, 50%", Case("chess", 1598), 2),
    Row("mushroom, 10%", Case("mushroom", 813), 2),
    Row("connect, 80%", Case("connect", 54_046), 2),
    Row("closed: NHDS, count 20", Case("nhds", 20, closed=True), 1),
    Row("closed: chess, 50%", Case("chess", 1598, closed=True), 1),
    Row("closed: mushroom, 10%", Case("mushroom", 813, closed=True), 1),
    Row("closed: connect, 80%", Case("connect", 54_046, closed=True), 1),
]


@dataclass(frozen=True)
class Result:
    name: str
    seconds: float = math.inf
    cpu_seconds: float = math.inf
    cold: float = math.inf
    peak_mb: float = math.inf
    answer: str = ""
    failure: str = ""
    process_seconds: float = math.inf


def save(name: str, path: str) -> None:
    """Runs in a child, so that this process stays smaller than any that it measures."""
    import numpy as np

    from miner import Transactions
    from miner.extracts import read_extract
    from miner.synthetic import generate_cohort

    if name == "thesis":
        transactions = generate_cohort(THESIS_VISITS, items=THESIS_ITEMS).transactions
    elif name == "nhds":
        transactions = read_extract(
            [data_folder() / "extracts/nhds-2010/nhds2010.csv.gz"]
        ).cohort.transactions
    else:
        with gzip.open(data_folder() / "baskets" / f"{name}.dat.gz", "rt") as lines:
            transactions = Transactions.from_baskets(map(str.split, lines))
    np.savez(path, offsets=transactions.offsets, items=transactions.items)


def measure(tool: str, variant: str, case: Case, limit: float) -> Result:
    command = [sys.executable, "-m", "benchmarks.mining_peers", tool, variant, json.dumps(asdict(case))]
    process = run_process(command, limit=limit, env={"RAYON_NUM_THREADS": str(THREADS)})
    name = f"{tool} {variant}"
    if process.failure:
        return Result(name, failure=process.failure[:60])
    return Result(name, process_seconds=process.seconds, **json.loads(process.output))


def compare(row: Row, case: Case, tools: list[str]) -> tuple[list[object], list[object]]:
    one, two = (measure("mir", str(threads), case, FIRST_LIMIT) for threads in (1, THREADS))
    if two.failure:
        raise SystemExit(f"MIR failed on {row.name}: {two.failure}")
    peers: list[Result] = []
    for tool in ["pyfim"] if case.closed else tools:
        for variant in PEERS[tool]:
            quickest = min((peer.process_seconds for peer in peers), default=math.inf)
            peers.append(measure(tool, variant, case, min(FIRST_LIMIT, START_SECONDS + 2 * quickest)))
            print(
                f"{row.name}: {peers[-1].name} {peers[-1].failure or duration(peers[-1].seconds)}",
                file=sys.stderr,
            )
    finished = [peer for peer in peers if not peer.failure]
    if not finished:
        raise SystemExit("No peer ran. Install them with `pip install -e .[bench]`.")
    best = min(finished, key=lambda peer: peer.seconds)
    by_tool = [
        min((p for p in peers if p.name.startswith(t)), key=lambda p: p.seconds, default=None) for t in PEERS
    ]
    differing = [result.name for result in (one, *finished) if result.answer != two.answer]
    speed = [
        row.name,
        *(duration(result.seconds) for result in (one, two)),
        *(
            "" if p is None else p.failure or f"{duration(p.seconds)} ({p.name.partition(' ')[2]})"
            for p in by_tool
        ),
        *(f"{best.seconds / result.seconds:.1f}x" for result in (one, two)),
        f"{row.target:g}x {met(best.seconds >= row.target * two.seconds)}",
    ]
    size = [
        row.name,
        f"{int(two.answer.partition(':')[0]):,}",
        f"DIFFER: {', '.join(differing)}" if differing else "equal",
        duration(two.cold - two.seconds),
        *(f"{duration(result.cpu_seconds)}, {result.peak_mb:,.0f} MB" for result in (two, best)),
    ]
    return speed, size


def main() -> None:
    wanted = [word.lower() for word in sys.argv[1:]]
    tools = [tool for tool in PEERS if tool in wanted] or list(PEERS)
    wanted = [word for word in wanted if word not in PEERS]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for row in ROWS:
            if wanted and not any(word in row.name.lower() for word in wanted):
                continue
            if row.case.data != "thesis":
                data_folder()
            path = Path(folder, f"{row.case.data}.npz")
            script = f"from benchmarks.mining import save; save({row.case.data!r}, {os.fspath(path)!r})"
            if not path.exists() and (failure := run_process([sys.executable, "-c", script]).failure):
                raise SystemExit(failure)
            results.append(compare(row, replace(row.case, data=str(path)), tools))
    speeds = ["case", "MIR, 1 thread", "MIR, 2 threads", *PEERS, "1 thread", "2 threads", "target"]
    print_table("Mining, warm, against the fastest peer", speeds, [speed for speed, _ in results])
    sizes = [
        "case",
        "itemsets or rules",
        "answers",
        "first call adds",
        "MIR: CPU, memory",
        "fastest peer",
    ]
    print_table("Answers, CPU time and the peak memory of the process", sizes, [size for _, size in results])
    if any(size[2] != "equal" for _, size in results):
        raise SystemExit("The answers differ.")


if __name__ == "__main__":
    main()
