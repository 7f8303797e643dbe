"""How two concepts stand to each other in MeSH (Soualmia, Dahamna and Darmoni 2008)."""

from enum import StrEnum
from functools import lru_cache

from ontology.vocabulary import Vocabulary

# Heart Failure covers 7 headings and Anemia 50. Past about 20, a parent's children have little in common.
NARROW_PARENT_SIZE = 20

# Small headings that gather conditions by an attribute, not by what they are: Chronic Disease and its like.
_ATTRIBUTE_BRANCHES = ("C23.550.291",)


class Kinship(StrEnum):
    SAME = "same"
    ANCESTOR = "ancestor"
    SIBLINGS = "siblings"
    SEE_ALSO = "see_also"


def kinship(vocabulary: Vocabulary, a: str, c: str, *, narrow: bool) -> Kinship | None:
    """The closest tie between two concepts, whichever comes first. `ANCESTOR` is one above the other.

    With `narrow`, siblings share a narrow parent. Without, they share any ancestor, as in the paper.
    """
    if a == c:
        return Kinship.SAME
    above_a, above_c = vocabulary.ancestors(a), vocabulary.ancestors(c)
    if a in above_c or c in above_a:
        return Kinship.ANCESTOR
    if shared_narrow_parent(vocabulary, a, c) if narrow else not above_a.isdisjoint(above_c):
        return Kinship.SIBLINGS
    if c in vocabulary.see_also(a) or a in vocabulary.see_also(c):
        return Kinship.SEE_ALSO
    return None


def shared_narrow_parent(vocabulary: Vocabulary, a: str, c: str) -> str | None:
    theirs = narrow_parents(vocabulary, c)
    return next((parent for parent in narrow_parents(vocabulary, a) if parent in theirs), None)


@lru_cache(maxsize=1 << 16)
def narrow_parents(vocabulary: Vocabulary, concept: str) -> tuple[str, ...]:
    """The parents that cover few headings and so still name one thing, narrowest first."""
    sizes = {parent: len(vocabulary.descendants(parent)) for parent in vocabulary.parents(concept)}
    narrow = (
        parent
        for parent, size in sizes.items()
        if size <= NARROW_PARENT_SIZE
        and not all(number.startswith(_ATTRIBUTE_BRANCHES) for number in vocabulary.tree_numbers(parent))
    )
    return tuple(sorted(narrow, key=sizes.__getitem__))
