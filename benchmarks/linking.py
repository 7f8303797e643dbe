"""The linker's accuracy and coverage, and the speed of linking, tagging and importance."""

import csv
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.harness import data_folder, duration, met, print_table, timed
from literature.citations import Citation
from literature.formats import read_citations
from miner.extracts import read_extract
from ontology.hierarchy import Hierarchy
from ontology.importance import Measure, importance
from ontology.linker import Linker
from ontology.loading import load_vocabulary
from ontology.tagger import Tagger
from ontology.vocabulary import Vocabulary, bundled_vocabulary

ACCURACY_TARGETS = {"icd-titles": 0.82, "disease-mentions": 0.78}
COVERAGE_TARGETS = {"nhds-2010": 0.90, "mimic-iv-demo-2.2": 0.85}
GRAPH_NODES = 300_000


def accuracy(vocabulary: Vocabulary, data: Path) -> None:
    linkers = Linker(vocabulary), Linker(vocabulary, borrowed=False)
    rows = []
    for name, target in ACCURACY_TARGETS.items():
        with (data / "gold" / f"{name}.tsv").open(encoding="utf-8") as file:
            gold = list(csv.DictReader(file, delimiter="\t"))
        firsts = [[linker.link_text(row["text"]).concepts[:1] for row in gold] for linker in linkers]
        right, unaided = (
            np.mean([f == (row["mesh"],) for f, row in zip(found, gold, strict=True)]) for found in firsts
        )
        unlinked = firsts[0].count(()) / len(gold)
        rows.append(
            (name, len(gold), f"{right:.1%}", f"{unlinked:.1%}", f"{unaided:.1%}", met(right >= target))
        )
    header = ("set", "labels", "first concept right", "unlinked", "right without Mondo and DO", "target")
    print_table("Linking from text alone, with MeSH 2024", header, rows)


def coverage(data: Path) -> None:
    rows = []
    for name, target in COVERAGE_TARGETS.items():
        cohort = read_extract([data / "extracts" / name]).cohort
        timing = timed(lambda items=cohort.items: Linker(bundled_vocabulary()).link_items(items), repeats=1)
        share = np.average(
            [bool(found.concepts) for found in timing.result], weights=cohort.transactions.item_counts
        )
        rows.append((name, len(cohort.items), f"{share:.1%}", duration(timing.seconds), met(share >= target)))
    print_table(
        "Linking codes, with the bundled vocabulary", ("extract", "items", "entries", "time", "target"), rows
    )


def speed(vocabulary: Vocabulary, data: Path) -> None:
    records = read_citations(data / "literature" / "pubmed21n1298.xml.gz")
    texts = [record.text for record in islice(records, 10_000) if isinstance(record, Citation)]
    setup = timed(lambda: Tagger(vocabulary), repeats=1)
    tagging = timed(lambda: setup.result.tag_many(texts))
    children = np.repeat(np.arange(1, GRAPH_NODES), 2)
    edges = np.unique(np.column_stack([children, np.random.default_rng(0).integers(children)]), axis=0)
    ids = [str(node) for node in range(GRAPH_NODES)]
    graph = Hierarchy("random", ids, [[node] for node in ids], ids, edges.astype(np.int32))
    scoring = timed(lambda: [importance(graph, measure) for measure in Measure], repeats=1)
    rows = [
        ("set up the tagger", duration(setup.seconds)),
        (f"tag {len(texts):,} citations", duration(tagging.seconds)),
        (f"PageRank, HITS and degree of {GRAPH_NODES:,} nodes", duration(scoring.seconds)),
    ]
    print_table("Tagging and importance, on one core", ("job", "time"), rows)


def main() -> None:
    data = data_folder()
    with tempfile.TemporaryDirectory() as folder:
        vocabulary = load_vocabulary([data / "vocabulary" / "desc2024-rebuilt.xml.gz"], Path(folder))
    coverage(data)
    accuracy(vocabulary, data)
    speed(vocabulary, data)


if __name__ == "__main__":
    main()
