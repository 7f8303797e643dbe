"""The `pubmed` source on a loopback stand-in that holds the real corpus: agreement and requests."""

import csv
import os
import tempfile
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from benchmarks.harness import data_folder, met, print_table
from literature.claims import Claim, Judgement, Verdict
from literature.formats import read_citations
from literature.judging import make_judge
from literature.library import load_literature, open_library
from literature.options import METHODS, JudgingOptions
from literature.sources import Source
from ontology.loading import load_vocabulary
from ontology.vocabulary import Vocabulary
from tests.stand_in import Corpus, StandIn
from tests.stand_in.in_memory import Unshared, source_of

Pair = tuple[str, str]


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


if __name__ == "__main__":
    main()
