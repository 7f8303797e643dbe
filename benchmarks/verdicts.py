"""How often each method's verdicts are right, on rated pairs, hidden links and Swanson's discovery."""

import csv
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from sklearn.metrics import roc_auc_score

from benchmarks.harness import data_folder, duration, print_table
from literature.discovery import discover, explain, judge_pairs
from literature.library import load_literature, open_library
from literature.options import METHODS, RANKINGS, JudgingOptions
from ontology.loading import load_vocabulary

SWANSON_YEAR = 1986
SWANSON_BRIDGES = ("Blood Viscosity", "Platelet Aggregation")
TARGETS = {
    "Rated pairs: related are obvious or probable": "90%",
    "Rated pairs: unrelated are spurious": "70%",
    "Rated pairs: AUC of the score": "0.90",
    "Hidden links: true links are probable": "85%",
    "Hidden links: random pairs are probable": "at most 10%",
    "Hidden links: AUC of the score": "",
    "Time for both sets": "",
    "Fish oil and Raynaud's disease": "probable",
    **{f"Rank of {name} among their bridges": "top 10" for name in SWANSON_BRIDGES},
}


def read_gold(path: Path) -> tuple[list[tuple[str, str]], list[bool]]:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [(row["a"], row["c"]) for row in rows], [row["related"] == "1" for row in rows]


def share(records, labels: Sequence[bool], label: bool, *verdicts: str) -> float:
    chosen = [record for record, related in zip(records, labels, strict=True) if related == label]
    return sum(record["verdict"] in verdicts for record in chosen) / len(chosen)


def gold_figures(source, vocabulary, gold: Path, method: str) -> list[float]:
    """The first six rows of `TARGETS`."""
    pairs, related = read_gold(gold / "rated-pairs.tsv")
    rated = judge_pairs(source, vocabulary, pairs, JudgingOptions(method=method))
    pairs, true = read_gold(gold / "hidden-links.tsv")
    hidden = judge_pairs(source, vocabulary, pairs, JudgingOptions(method=method, hide_direct=True))
    return [
        share(rated, related, True, "obvious", "probable"),
        share(rated, related, False, "spurious"),
        roc_auc_score(related, [record["score"] for record in rated]),
        share(hidden, true, True, "probable"),
        share(hidden, true, False, "probable"),
        roc_auc_score(true, [record["score"] for record in hidden]),
    ]


def rank(name: str, names: Sequence[str]) -> int | str:
    return names.index(name) + 1 if name in names else "not listed"


def main() -> None:
    data = data_folder()
    columns: dict[str, list[object]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "library"
        vocabulary = load_vocabulary([data / "vocabulary" / "desc2024-rebuilt.xml.gz"], Path(name))
        load_literature(sorted((data / "literature").iterdir()), folder, vocabulary, workers=2)
        for method in METHODS:
            start = time.perf_counter()
            figures = gold_figures(open_library(folder, vocabulary), vocabulary, data / "gold", method)
            shown = [
                format(figure, ".3f" if "AUC" in row else ".1%")
                for row, figure in zip(TARGETS, figures, strict=False)
            ]
            columns[method] = [*shown, duration(time.perf_counter() - start)]

        load_literature(sorted((data / "swanson").iterdir()), folder, vocabulary)
        source = open_library(folder, vocabulary)
        for method in METHODS:
            options = JudgingOptions(method=method, before=SWANSON_YEAR)
            record = explain(source, vocabulary, "Fish Oils", "Raynaud Disease", options)
            bridges = [bridge["name"] for bridge in record["bridges"]]
            columns[method] += [record["verdict"], *(rank(bridge, bridges) for bridge in SWANSON_BRIDGES)]
        print_table(
            "Verdicts",
            ["test", "target", *METHODS],
            zip(TARGETS, TARGETS.values(), *columns.values(), strict=True),
        )

        rows = []
        for ranking in RANKINGS:
            options = JudgingOptions(before=SWANSON_YEAR)
            found = discover(
                source,
                vocabulary,
                "Raynaud Disease",
                options,
                ranking=ranking,
                among="substances",
                limit=10**5,
            )
            rows.append([ranking, rank("Fish Oils", [partner["c_name"] for partner in found]), len(found)])
        print_table(
            "Discovery from Raynaud's disease (target: top 25)", ["ranking", "Fish Oils", "substances"], rows
        )


if __name__ == "__main__":
    main()
