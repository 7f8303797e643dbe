"""PubMed queries, built from the vocabulary's own words and from nothing else."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Self

from ontology.tagger import text_forms
from ontology.vocabulary import Vocabulary

# Only a broad heading has more, and `[mh]` finds its narrower headings in every indexed record anyway.
MAX_TEXT_PHRASES = 300
# PubMed ignores case, so a short acronym (AIDS, ALL) would match an everyday word.
MAX_ACRONYM = 5

# PubMed has no escapes: these would end a phrase, tag it, truncate it or refer to an earlier search.
_SYNTAX = re.compile(r'["“”\[\](){}*#/:\s]+')
_POSSESSIVE = re.compile(r"(\w+)'s\b")
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> str:
    """Text as PubMed indexes it: lower case, with punctuation as spaces."""
    return " ".join(_WORD.findall(text.lower()))


class Phrase(NamedTuple):
    text: str
    tag: str

    def __str__(self) -> str:
        return f'"{_SYNTAX.sub(" ", self.text).strip()}"[{self.tag}]'


class _Pair(Phrase):
    """A heading and its subheading, with the slash between them kept."""

    def __str__(self) -> str:
        parts = (_SYNTAX.sub(" ", part).strip() for part in self.text.rsplit("/", 1))
        return f'"{"/".join(parts)}"[{self.tag}]'


RETRACTED = Phrase("retracted publication", "pt")
Group = tuple[Phrase, ...]


@dataclass(frozen=True, slots=True)
class Search:
    """Citations that match some phrase of every group. With no group, that is all of PubMed."""

    groups: tuple[Group, ...] = ()
    before: int | None = None
    keep_retracted: bool = False

    @property
    def term(self) -> str:
        wanted = " AND ".join(f"({' OR '.join(map(str, group))})" for group in self.groups) or "all[sb]"
        return wanted if self.keep_retracted else f"{wanted} NOT {RETRACTED}"

    def parameters(self) -> dict[str, str]:
        if self.before is None:
            return {"term": self.term}
        return {"term": self.term, "datetype": "pdat", "mindate": "1700", "maxdate": str(self.before - 1)}

    def only(self, group: Group) -> Self:
        return replace(self, groups=(group,))


def without(group: Iterable[Phrase], unknown: Collection[str]) -> Group:
    return tuple(phrase for phrase in group if str(phrase) not in unknown)


def heading_phrase(vocabulary: Vocabulary, concept: str, subheading: str = "") -> Phrase:
    name = vocabulary.current_name(concept)
    # To PubMed, the ampersand of "prevention & control" is a Boolean.
    return _Pair(f"{name}/{subheading.replace('&', 'and')}", "mh") if subheading else Phrase(name, "mh")


def concept_phrases(vocabulary: Vocabulary, concept: str) -> Group:
    """The heading, and for records that are not indexed with it, its own and its narrower headings' terms."""
    texts = islice(_shortest_forms(_terms_by_depth(vocabulary, concept)), MAX_TEXT_PHRASES)
    return (heading_phrase(vocabulary, concept), *(Phrase(text, "tiab") for text in texts))


def _terms_by_depth(vocabulary: Vocabulary, concept: str) -> Iterator[str]:
    level, seen = [concept], {concept}
    while level:
        forms = [form for form, index in text_forms(vocabulary, level).items() if index >= 0]
        terms = {words_of(form) for form in forms if not (form.isupper() and len(form) <= MAX_ACRONYM)}
        # The tagger passes over a possessive, but to PubMed "Raynaud's phenomenon" is another phrase.
        eponyms = {name for form in forms for name in _POSSESSIVE.findall(form)}
        terms |= {
            term.replace(f"{name} ", f"{name} s ")
            for term in terms
            for name in eponyms.intersection(term.split()[:-1])
            if " s " not in term
        }
        yield from sorted(terms, key=lambda term: (term.count(" "), term))
        level = sorted({child for each in level for child in vocabulary.children(each)} - seen)
        seen.update(level)


def _shortest_forms(terms: Iterable[str]) -> Iterator[str]:
    """After `heart failure`, `systolic heart failure` would find nothing more."""
    kept: set[str] = set()
    for term in terms:
        words = term.split()
        parts = (" ".join(words[start:end]) for end in range(1, len(words) + 1) for start in range(end))
        if words and kept.isdisjoint(parts):
            kept.add(term)
            yield term
