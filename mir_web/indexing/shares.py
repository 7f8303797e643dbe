"""Rules classed by MeSH structure, and the shares of each class (Soualmia, Dahamna and Darmoni 2008)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

from ontology.kinship import Kinship, kinship
from ontology.vocabulary import Vocabulary

if TYPE_CHECKING:
    from miner.cohort import Cohort

NEW = "new"
# Closest first.
CLASSES = {
    Kinship.SAME.value: "Same heading",
    Kinship.ANCESTOR.value: "Ancestor and descendant",
    Kinship.SIBLINGS.value: "Siblings",
    Kinship.SEE_ALSO.value: "See also",
    NEW: "New",
}
BASES = ("exact", "approximate")

Sides = tuple[Sequence[str], Sequence[str]]


def classify(
    vocabulary: Vocabulary, rules: Iterable[Sides], concepts: Mapping[str, Sequence[str]]
) -> list[str | None]:
    """The class of each rule between two items, by their closest concepts. Any other rule has none."""

    def class_of(antecedent: Sequence[str], consequent: Sequence[str]) -> str | None:
        if len(antecedent) != 1 or len(consequent) != 1:
            return None
        pairs = product(concepts[antecedent[0]], concepts[consequent[0]])
        ties = {kinship(vocabulary, a, c, narrow=False) or NEW for a, c in pairs}
        return next((name for name in CLASSES if name in ties), None)

    return [class_of(*sides) for sides in rules]


def share_table(counts: Mapping[tuple[bool, str | None], int]) -> list[dict[str, Any]]:
    """A row for exact rules and one for approximate, from the counts by exactness and class.

    `share` is of all rules. `pairs` are the rules that have a class, and each class's share is of those.
    """
    tally = Counter(counts)
    rows = []
    for basis, exact in zip(BASES, (True, False), strict=True):
        rules = sum(count for (is_exact, _), count in tally.items() if is_exact == exact)
        pairs = sum(tally[exact, name] for name in CLASSES)
        row = {"basis": basis, "rules": rules, "share": _share(rules, tally.total()), "pairs": pairs}
        for name in CLASSES:
            row |= {name: tally[exact, name], f"{name}_share": _share(tally[exact, name], pairs)}
        rows.append(row)
    return rows


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def describe_collection(cohort: "Cohort") -> dict[str, float] | None:
    """The number of documents and of items in each. Not for visits, where an extreme is one patient's."""
    if cohort.documents is None:
        return None
    lengths = cohort.transactions.lengths
    extremes = {"fewest_items": int(lengths.min()), "most_items": int(lengths.max())}
    return {"documents": len(lengths), **extremes, "mean_items": float(lengths.mean())}


@lru_cache(maxsize=2)
def has_see_also(vocabulary: Vocabulary) -> bool:
    """The bundled vocabulary has none, and then such rules count as new."""
    return any(map(vocabulary.see_also, vocabulary.ids))
