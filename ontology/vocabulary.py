"""MeSH as MIR uses it. A concept is a descriptor id, such as `D006973`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path

from ontology.code_tables import DATA_FOLDER
from ontology.release import Heading, PackedRelease, Release, listed, pack
from ontology.semantics import SemanticNetwork, bundled_network, types_of_branches

STORED_NAME = "vocabulary.zip"

# Diseases (with symptoms and injuries), mental disorders, symptoms such as depression, and anxiety.
CONDITION_BRANCHES = ("C", "F03", "F01.145.126", "F01.470.132")


class Vocabulary:
    """One release of MeSH. It never changes; each index is built when first needed.

    Methods that take a concept raise `KeyError` for one that is not `in` the vocabulary.
    """

    def __init__(self, packed: PackedRelease) -> None:
        self.packed = packed
        self.release = packed.name
        self.fingerprint = packed.fingerprint
        self._ancestors: dict[str, frozenset[str]] = {}

    @classmethod
    def from_headings(cls, headings: Iterable[Heading], release: str = "custom") -> "Vocabulary":
        return cls(PackedRelease(pack(Release(release, list(headings)))))

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[PackedRelease]]:
        return Vocabulary, (self.packed,)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, concept: object) -> bool:
        return concept in self._positions

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Every concept, in ascending order."""
        return tuple(row[0] for row in self._rows)

    def index(self, concept: str) -> int:
        """The concept's place in `ids`."""
        return self._positions[concept]

    # Names

    def name(self, concept: str) -> str:
        return self._rows[self._positions[concept]][1]

    def current_name(self, concept: str) -> str:
        """The name that PubMed knows today, which differs where this release predates a renaming."""
        name = self.name(concept)
        former, current = _renamings().get(concept, (None, name))
        return current if name == former else name

    def terms(self, concept: str) -> tuple[str, ...]:
        """The concept's name, then its entry terms and any name it had or has in another release."""
        others = self._term_rows[self._positions[concept]][1:]
        return tuple(dict.fromkeys((self.name(concept), *others, *_renamings().get(concept, ()))))

    def find(self, id_or_name: str) -> str | None:
        """The concept with this id, name (old or new) or entry term, in any letter case."""
        text = " ".join(id_or_name.split())
        if text.upper() in self:
            return text.upper()
        return self._by_name.get(text.lower()) or self._by_term.get(text.lower())

    def suggest(self, text: str, limit: int = 10) -> list[str]:
        """Concepts for autocomplete: those with a term in which each typed word starts a word."""
        words = re.findall(r"\w+", text.lower())
        if not words:
            return []
        exact = self.find(text)
        ranks: dict[str, tuple[bool, bool, bool, bool, int]] = {}
        for concept, terms in self._terms_starting_a_word_with(max(words, key=len)):
            matches = [term for term in terms if all(f" {word}" in term for word in words)]
            if matches:
                ranks[concept] = (
                    concept != exact,
                    not self.is_condition(concept),
                    not any(term.startswith(f" {words[0]}") for term in matches),
                    matches[0] != terms[0],
                    -len(self.descendants(concept)),
                )
        found = sorted(ranks, key=ranks.__getitem__)
        return list(dict.fromkeys([exact, *found] if exact else found))[:limit]

    def _terms_starting_a_word_with(self, prefix: str) -> Iterator[tuple[str, list[str]]]:
        needle = f" {prefix}"
        for concept, terms in zip(self.ids, self._searchable_terms, strict=True):
            if needle in terms:
                yield concept, terms.split("\t")

    # Structure

    def tree_numbers(self, concept: str) -> tuple[str, ...]:
        return listed(self._rows[self._positions[concept]][2])

    def in_branch(self, concept: str, branches: str | tuple[str, ...]) -> bool:
        """Whether one of the concept's tree numbers starts with one of these, such as `C` or `F03`."""
        return any(number.startswith(branches) for number in self.tree_numbers(concept))

    def is_condition(self, concept: str) -> bool:
        return self.in_branch(concept, CONDITION_BRANCHES)

    def parents(self, concept: str) -> tuple[str, ...]:
        return self._at((number.rpartition(".")[0] for number in self.tree_numbers(concept)), but=concept)

    def children(self, concept: str) -> tuple[str, ...]:
        below = (
            other
            for number in self.tree_numbers(concept)
            for other in self._numbers_under(number)
            if "." not in other[len(number) + 1 :]
        )
        return self._at(below, but=concept)

    def ancestors(self, concept: str) -> frozenset[str]:
        """The headings above this one in any of its trees: those whose PubMed search includes it."""
        if concept not in self._ancestors:
            numbers = self.tree_numbers(concept)
            above = (number[:end] for number in numbers for end in range(3, len(number), 4))
            self._ancestors[concept] = frozenset(self._at(above, but=concept))
        return self._ancestors[concept]

    def descendants(self, concept: str) -> frozenset[str]:
        below = (other for number in self.tree_numbers(concept) for other in self._numbers_under(number))
        return frozenset(self._at(below, but=concept))

    def see_also(self, concept: str) -> tuple[str, ...]:
        return tuple(other for other in listed(self._rows[self._positions[concept]][3]) if other in self)

    def _numbers_under(self, number: str) -> list[str]:
        ordered = self._ordered_numbers
        return ordered[bisect_left(ordered, f"{number}.") : bisect_left(ordered, f"{number}/")]

    def _at(self, numbers: Iterable[str], but: str) -> tuple[str, ...]:
        found = dict.fromkeys(map(self._by_number.get, numbers))
        return tuple(concept for concept in found if concept and concept != but)

    # Meaning

    def semantic_types(self, concept: str) -> tuple[str, ...]:
        """Names of UMLS semantic types: NLM's where they were loaded, else those of its branches."""
        return listed(self._rows[self._positions[concept]][4]) or types_of_branches(
            self.tree_numbers(concept)
        )

    def relations(self, a: str, c: str) -> tuple[str, ...]:
        """What the Semantic Network allows `a` to be to `c`, most telling first: `treats`, `result_of`."""
        return self.network.relations(self.semantic_types(a), self.semantic_types(c))

    @cached_property
    def network(self) -> SemanticNetwork:
        triples = self.packed.rows("network")
        return SemanticNetwork(triples) if triples else bundled_network()

    # Indexes

    @cached_property
    def _rows(self) -> list[list[str]]:
        return self.packed.rows("headings")

    @cached_property
    def _term_rows(self) -> list[list[str]]:
        return self.packed.rows("terms")

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {concept: position for position, concept in enumerate(self.ids)}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        others = {
            name.lower(): concept
            for concept, names in _renamings().items()
            if concept in self
            for name in names
        }
        return others | {row[1].lower(): row[0] for row in self._rows}

    @cached_property
    def _by_term(self) -> dict[str, str]:
        return {term.lower(): row[0] for row in self._term_rows for term in row[1:]}

    @cached_property
    def _searchable_terms(self) -> list[str]:
        """Each concept's terms in one lower-case line, with a space before every word."""
        spaced = str.maketrans(dict.fromkeys("-,'()/", " "))
        lines = "\n".join(" " + "\t ".join(self.terms(concept)) for concept in self.ids)
        return lines.lower().translate(spaced).split("\n")

    @cached_property
    def _by_number(self) -> dict[str, str]:
        return {number: row[0] for row in self._rows for number in listed(row[2])}

    @cached_property
    def _ordered_numbers(self) -> list[str]:
        return sorted(self._by_number)


@cache
def bundled_vocabulary() -> Vocabulary:
    return Vocabulary(PackedRelease((DATA_FOLDER / "mesh.zip").read_bytes()))


@cache
def _renamings() -> dict[str, tuple[str, str]]:
    """The former and the current name of each heading that NLM renamed lately."""
    rows = bundled_vocabulary().packed.rows("renamings")
    return {concept: (former, current) for concept, former, current in rows}


def open_vocabulary(folder: Path | None = None) -> Vocabulary:
    """The vocabulary loaded into this folder, else the bundled one. A later call sees a new load."""
    if folder is None or not (folder / STORED_NAME).exists():
        return bundled_vocabulary()
    status = (folder / STORED_NAME).stat()
    return _stored(folder / STORED_NAME, (status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=2)
def _stored(path: Path, _identity: tuple[int, int]) -> Vocabulary:
    return Vocabulary(PackedRelease(path.read_bytes()))
