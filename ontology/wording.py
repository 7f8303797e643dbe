"""How clinicians, coders and authors say what MeSH says otherwise. The lists are in `data/wording/`."""

from collections.abc import Iterator
from functools import cache

from ontology.code_tables import DATA_FOLDER
from ontology.vocabulary import Vocabulary


def _lines(name: str) -> Iterator[str]:
    lines = (DATA_FOLDER / "wording" / f"{name}.txt").read_text("utf-8").splitlines()
    return (line for line in lines if line and not line.startswith("#"))


@cache
def phrases(name: str) -> tuple[str, ...]:
    """A list whose entries are parted by semicolons."""
    return tuple(phrase for line in _lines(name) for phrase in line.split("; "))


@cache
def entries(name: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """A list of lines such as `head: phrase; phrase`."""
    parted = (line.partition(": ") for line in _lines(name))
    return tuple((head, tuple(rest.split("; "))) for head, _, rest in parted)


def meanings(name: str, vocabulary: Vocabulary) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each phrase of a list with the concepts that its line names, where this vocabulary has them."""
    for head, listed in entries(name):
        concepts = tuple(filter(None, map(vocabulary.find, head.split(" + "))))
        if concepts or head == "-":
            yield from ((phrase, concepts) for phrase in listed)
