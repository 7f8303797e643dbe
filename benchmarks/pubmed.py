"""The `pubmed` source on a loopback stand-in that holds the real corpus: agreement, requests and pace."""

import csv
import multiprocessing
import os
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from itertools import chain
from multiprocessing.synchronize import Barrier
from pathlib import Path

from benchmarks.harness import data_folder, met, print_table
from literature.claims import Claim, Judgement, Verdict
from literature.formats import read_citations
from literature.judging import make_judge
from literature.library import load_literature, open_library
from literature.options import METHODS, JudgingOptions
from literature.sources import Source
from mir_web.evidence.sources import open_source
from mir_web.home import current_vocabulary
from ontology.loading import load_vocabulary
from ontology.tagger import tagger_for
from ontology.vocabulary import Vocabulary
from tests.stand_in import Corpus, StandIn
from tests.stand_in.in_memory import Unshared, source_of

Pair = tuple[str, str]
DELAY_SECONDS = 0.3
# As many rules as an analysis gives a worker at a time.
BATCH = 10
# Workers, requests allowed a second, and pairs.
PACES = ((4, 3, 16), (4, 10, 40), (2, 10, 40), (1, 10, 40))


def read_pairs(path: Path) -> list[Pair]:
    with path.open() as file:
        return [(row["a"], row["c"]) for row in csv.DictReader(file, delimiter="\t")]


def judged(
    source: Source, vocabulary: Vocabulary, pairs: Sequence[Pair], **options: object
) -> list[Judgement]:
    claims = [Claim.between(*pair) for pair in pairs]
    judge = make_judge(source, vocabulary, JudgingOptions.from_dict(options))
    return judge.judge(claims, judge.calibrate(claims))


def share_alike(first: Sequence[Judgement], second: Sequence[Judgement]) -> float:
    return sum(a.verdict == b.verdict for a, b in zip(first, second, strict=True)) / len(first)


def agreement(
    pubmed: StandIn, library: Source, sets: Mapping[str, tuple[list[Pair], dict[str, object]]]
) -> None:
    vocabulary = pubmed.corpus.vocabulary
    source = source_of(pubmed)
    rows = []
    for name, (pairs, options) in sets.items():
        share = share_alike(*(judged(each, vocabulary, pairs, **options) for each in (source, library)))
        rows.append((name, len(pairs), f"{share:.1%}", met(share >= 0.9)))
    print_table("The same citations behind both sources", ("pairs", "number", "same verdict", "90%"), rows)


def requests(pubmed: StandIn, pairs: Sequence[Pair]) -> None:
    vocabulary, shared = pubmed.corpus.vocabulary, Unshared()

    def sent(wanted: Sequence[Pair], cache: Unshared) -> tuple[int, list[Judgement]]:
        pubmed.log.clear()
        judgements = judged(source_of(pubmed, cache), vocabulary, wanted)
        return len(pubmed.log), judgements

    calibration, _ = sent([], shared)
    first, clean = sent(pairs, shared)
    second, _ = sent(pairs, shared)
    pubmed.fail(0.2)
    with_faults, faulty = sent(pairs, Unshared())
    pubmed.fail(0)
    concepts, links = len(set(chain(*pairs))), len(set(map(frozenset, pairs)))
    probable = sum(judgement.verdict == Verdict.PROBABLE for judgement in clean)
    rows = [
        ("calibration, once", calibration, ""),
        (
            f"{concepts} concepts, {links} links, {probable} probable",
            first,
            met(first <= 7 * concepts + links),
        ),
        ("the same again", second, met(second == 0)),
        ("all from cold with 20% faults; same judgements", with_faults, met(faulty == clean)),
    ]
    print_table("Requests", ("work", "requests", "target"), rows)


def _work(environment: Mapping[str, str], warm_up: Pair, pairs: Sequence[Pair], start: Barrier) -> None:
    """A worker with the site's own cache, limiter and locks, warm as it is after its first batch."""
    os.environ.update(environment)
    source, vocabulary = open_source("pubmed"), current_vocabulary()
    judge = make_judge(source, vocabulary, JudgingOptions())
    calibration = judge.calibrate([])
    judge.judge([Claim.between(*warm_up)], calibration)
    tagger_for(vocabulary)
    start.wait()
    for first in range(0, len(pairs), BATCH):
        judge.judge([Claim.between(*pair) for pair in pairs[first : first + BATCH]], calibration)


def run_workers(
    pubmed: StandIn, environment: Mapping[str, str], warm_up: Pair, pairs: Sequence[Pair], workers: int
) -> float:
    """The seconds from when all are warm until all are done."""
    context = multiprocessing.get_context("spawn")
    start = context.Barrier(workers + 1, timeout=900)
    processes = [
        context.Process(target=_work, args=(environment, warm_up, pairs[n::workers], start))
        for n in range(workers)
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
    files = sorted((data / "literature").glob("*.gz"))
    rated, hidden = read_pairs(data / "gold/rated-pairs.tsv"), read_pairs(data / "gold/hidden-links.tsv")
    sets: dict[str, tuple[list[Pair], dict[str, object]]] = {
        f"rated, {method}": (rated, {"method": method}) for method in METHODS
    }
    sets["hidden links, calibrated"] = (hidden, {"hide_direct": True})
    with tempfile.TemporaryDirectory() as scratch:
        home, library = Path(scratch, "home"), Path(scratch, "library")
        vocabulary = load_vocabulary([data / "vocabulary/desc2024-rebuilt.xml.gz"], home / "vocabulary")
        load_literature(files, library, vocabulary, workers=os.cpu_count() or 1)
        with StandIn(Corpus(chain.from_iterable(map(read_citations, files)), vocabulary)) as pubmed:
            agreement(pubmed, open_library(library, vocabulary), sets)
            requests(pubmed, rated)
            pace(pubmed, rated, home)


if __name__ == "__main__":
    main()
