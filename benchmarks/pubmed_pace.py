"""How much of PubMed's rate limit several worker processes use, on a stand-in that holds the real corpus."""

import multiprocessing
import os
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from itertools import chain
from multiprocessing.queues import SimpleQueue
from multiprocessing.synchronize import Barrier
from pathlib import Path

from benchmarks.harness import data_folder, met, print_table
from benchmarks.pubmed import Pair, read_pairs
from literature.claims import Claim
from literature.formats import read_citations
from literature.judging import make_judge
from literature.options import JudgingOptions
from mir_web.evidence.sources import open_source
from mir_web.home import current_vocabulary
from ontology.loading import load_vocabulary
from ontology.tagger import tagger_for
from tests.stand_in import Corpus, StandIn

DELAY_SECONDS = 0.3
# Half an analysis's batch, so that a short run is not mostly the wait for its last worker.
BATCH = 5
# Workers, requests allowed a second, and pairs.
PACES = ((4, 3, 20), (4, 10, 80), (1, 10, 80))


def _work(environment: Mapping[str, str], warm_up: Pair, batches: SimpleQueue, start: Barrier) -> None:
    """A worker with the site's own cache, limiter and locks, warm as it is after its first batch."""
    os.environ.update(environment)
    source, vocabulary = open_source("pubmed"), current_vocabulary()
    judge = make_judge(source, vocabulary, JudgingOptions())
    calibration = judge.calibrate([])
    judge.judge([Claim.between(*warm_up)], calibration)
    tagger_for(vocabulary)
    start.wait()
    while batch := batches.get():
        judge.judge([Claim.between(*pair) for pair in batch], calibration)


def run_workers(
    pubmed: StandIn, environment: Mapping[str, str], warm_up: Pair, pairs: Sequence[Pair], workers: int
) -> float:
    """The seconds from when all are warm until all are done."""
    context = multiprocessing.get_context("spawn")
    start = context.Barrier(workers + 1, timeout=900)
    batches = context.SimpleQueue()
    for batch in [*(pairs[first : first + BATCH] for first in range(0, len(pairs), BATCH)), *[[]] * workers]:
        batches.put(batch)
    processes = [
        context.Process(target=_work, args=(environment, warm_up, batches, start)) for _ in range(workers)
    ]
    for process in processes:
        process.start()
    pubmed.log.clear()
    start.wait()
    started = time.perf_counter()
    for process in processes:
        process.join()
    if any(process.exitcode for process in processes):
        raise SystemExit("A worker failed.")
    return time.perf_counter() - started


def pace(pubmed: StandIn, pairs: Sequence[Pair], home: Path) -> None:
    """Each run starts from a copy of one calibrated home."""
    run_workers(pubmed, pubmed.environment(rate=1000) | {"MIR_HOME": str(home)}, pairs[-1], [], 1)
    pubmed.delay = DELAY_SECONDS
    rows = []
    for workers, limit, count in PACES:
        copy = shutil.copytree(home, home.with_name(f"{workers}-at-{limit}"))
        environment = pubmed.environment(key=limit == 10) | {"MIR_HOME": str(copy)}
        seconds = run_workers(pubmed, environment, pairs[-1], pairs[:count], workers)
        busiest, used = pubmed.busiest_second(), pubmed.mean_rate() / limit
        verdict = met(busiest <= limit and used >= 0.8) if workers == 4 else ""
        sent = len(pubmed.log)
        rows.append((workers, limit, count, sent, f"{seconds:.0f}", busiest, f"{used:.0%}", verdict))
    header = ("workers", "limit", "pairs", "requests", "seconds", "busiest second", "rate used", "target")
    print_table(f"Pace of warm workers, with {DELAY_SECONDS * 1000:.0f} ms of delay", header, rows)


def main() -> None:
    data = data_folder()
    records = chain.from_iterable(map(read_citations, sorted((data / "literature").glob("*.gz"))))
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        vocabulary = load_vocabulary([data / "vocabulary/desc2024-rebuilt.xml.gz"], home / "vocabulary")
        with StandIn(Corpus(records, vocabulary)) as pubmed:
            pace(pubmed, read_pairs(data / "gold/rated-pairs.tsv"), home)


if __name__ == "__main__":
    main()
