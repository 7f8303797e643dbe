"""Text models against their baselines, word clusters against spectral clustering, and importance."""

import json
import re
from pathlib import Path

from benchmarks.harness import MIR, data_folder, duration, met, print_table, run_process, timed

REMARKS = {
    "current": ["She smokes a pack a day", "He still smokes", "Current smoker", "Continues to use tobacco"],
    "former": ["She quit smoking years ago", "He no longer smokes", "Former smoker", "Used to use tobacco"],
    "never": ["She has never smoked", "He does not smoke", "Never a smoker", "Denies tobacco use"],
}


def interval(record: dict, name: str, shape: str = ".3f") -> str:
    if record[name] is None:
        return "baseline"
    return "{} ({} to {})".format(*(format(record[name + end], shape) for end in ("", "_low", "_high")))


def classify(title: str, *flags: str | Path) -> tuple[float, float]:
    """Prints what the command finds. Returns the chosen method's accuracy, and the seconds taken."""
    run = run_process([*MIR, "classify", *flags], limit=1800)
    if run.failure:
        raise SystemExit(run.failure)
    records = [json.loads(line) for line in run.output.splitlines()]
    rows = [
        (
            f"`{each['method']}`"
            + (f", s = {each['scale']:g}" if each["scale"] else "")
            + ", chosen" * each["chosen"],
            f"{each['cv_accuracy']:.3f}",
            interval(each, "accuracy"),
            f"{each['macro_f1']:.3f}",
            interval(each, "gain", "+.3f"),
        )
        for each in records
    ]
    cost = f"{duration(run.seconds)}, {duration(run.cpu_seconds)} of CPU, {run.peak_mb:.0f} MB"
    print_table(f"{title}: {cost}", ["method", "CV", "accuracy", "macro F1", "gain"], rows)
    return next(each["accuracy"] for each in records if each["chosen"]), run.seconds


def buried_remarks(text: Path) -> None:
    """A generated task like smoking status: one remark, put anywhere into a real note, gives the label."""
    import random

    from miner.notes import LabelledNotes, compare_methods, read_labelled

    chance = random.Random(0)
    texts, labels = [], []
    for note in read_labelled(text / "mtsamples.csv.gz", label="medical_specialty").texts[::4]:
        sentences = [each for each in note.split(". ") if not re.search("(?i)smok|tobacco|cigar", each)]
        labels.append(chance.choice(list(REMARKS)))
        sentences.insert(chance.randint(0, len(sentences)), chance.choice(REMARKS[labels[-1]]))
        texts.append(". ".join(sentences))
    notes = LabelledNotes.of(texts, labels)
    records = {
        each["method"]: each
        for name in ("concepts", "phrases")
        for each in compare_methods(notes, method=name).records
    }
    rows = [(f"`{name}`", interval(each, "accuracy")) for name, each in records.items()]
    print_table(f"An invented remark in each of {len(notes)} notes", ["method", "accuracy"], rows)


def clustering(text: Path) -> None:
    from sklearn.cluster import spectral_clustering

    from miner.notes import normalised_cut, partition_graph, read_labelled
    from miner.notes.clusters import co_occurrence
    from miner.notes.corpus import Corpus, count_words

    texts = [
        each for part in ("train", "test") for each in read_labelled(text / f"ohsumed-{part}.csv.gz").texts
    ]
    texts += read_labelled(text / "mtsamples.csv.gz", label="medical_specialty").texts
    counts = Corpus.of(texts).counts(count_words)
    graph = co_occurrence(counts.of(counts.common_terms(5000)))
    partition_graph(graph[:200, :200], 5)
    rows = []
    for count in (20, 100):
        ours = timed(lambda k=count: partition_graph(graph, k).clusters, repeats=1)
        theirs = timed(
            lambda k=count: spectral_clustering(graph, n_clusters=k, random_state=0, eigen_solver="lobpcg"),
            repeats=1,
        )
        cut, their_cut = (normalised_cut(graph, each.result) for each in (ours, theirs))
        times = (duration(each.seconds) for each in (ours, theirs))
        rows.append((count, f"{cut:.2f}", f"{their_cut:.2f}", *times, met(cut <= 1.05 * their_cut)))
    header = ["clusters", "MIR's cut", "spectral cut", "MIR", "scikit-learn", "within 5%"]
    print_table(f"5,000 terms, {graph.nnz // 2:,} edges", header, rows)

    held = counts.of(counts.common_terms(20_000))
    graph = co_occurrence(held)
    whole = timed(lambda: partition_graph(co_occurrence(held), 300), repeats=1)
    row = (f"{graph.shape[0]:,}", f"{graph.nnz // 2:,}", duration(whole.seconds), duration(whole.cpu_seconds))
    print_table(
        "Building a graph, and 300 clusters",
        ["terms", "edges", "time", "CPU", "under 20 s"],
        [(*row, met(whole.seconds < 20))],
    )


def centrality(nodes: int = 300_000) -> None:
    import networkx as nx
    import numpy as np

    from ontology.hierarchy import Hierarchy
    from ontology.importance import Measure, importance

    # As in SNOMED CT, a concept has one or two parents, and a few have hundreds of children.
    random = np.random.default_rng(0)
    children = np.append(np.arange(1, nodes), np.arange(1, nodes, 2))
    parents = (children * random.random(len(children)) ** 2).astype(int)
    edges = np.unique(np.column_stack([children, parents]), axis=0).astype(np.int32)
    hierarchy = Hierarchy("generated", [""] * nodes, [], [], edges)
    ours = timed(lambda: [importance(hierarchy, each) for each in Measure], repeats=1)
    graph = nx.DiGraph(edges.tolist())
    theirs = timed(lambda: (nx.pagerank(graph, tol=1e-15, max_iter=1000), *nx.hits(graph)[::-1]), repeats=1)
    gap = max(
        np.abs(a[list(b)] - list(b.values())).max() for a, b in zip(ours.result, theirs.result, strict=False)
    )
    print_table(
        f"PageRank and HITS: {nodes:,} nodes, {len(edges):,} edges",
        ["MIR", "NetworkX", "largest difference", "under 5 s"],
        [(duration(ours.seconds), duration(theirs.seconds), f"{gap:.0e}", met(ours.seconds < 5))],
    )


def main() -> None:
    text = data_folder() / "text"
    accuracy, seconds = classify(
        "OHSUMED", "--train", text / "ohsumed-train.csv.gz", "--test", text / "ohsumed-test.csv.gz"
    )
    print(f"\nAn accuracy of 0.78: {met(accuracy >= 0.78)}. Under 3 minutes: {met(seconds < 180)}.")
    classify("MTSamples", "--train", text / "mtsamples.csv.gz", "--label", "medical_specialty")
    buried_remarks(text)
    clustering(text)
    centrality()


if __name__ == "__main__":
    main()
