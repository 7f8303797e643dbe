"""The top-n list of a side, or of a term that is expanded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from literature.citations import Citation
from literature.hierarchy import hierarchy_of
from literature.mentions import Indices, Mentions
from literature.options import JudgingOptions
from literature.sources import CITED_PER_EDGE, Query, Source
from literature.tagging import tag_citations
from literature.thesis.dictionary import Dictionary
from ontology.vocabulary import Vocabulary

# A term is looked up through this many of the commonest headings that contain it, never as free text.
HEADINGS_PER_TERM = 10


@dataclass(frozen=True, eq=False)
class Reading:
    """The terms in some abstracts and, when direct citations are to be hidden, their concepts."""

    terms: Mentions
    concepts: Mentions | None


@dataclass(frozen=True, eq=False)
class TopList:
    abstracts: Mentions
    frequencies: dict[int, int]
    """The document frequency of each top term, highest first."""
    offers: dict[str, tuple[float, int]]
    """What the other side can meet, word or heading: its weight, and the term that brings it."""

    def citations(self, term: int) -> tuple[str, ...]:
        rows = self.abstracts.rows_with(np.array([term]))[:CITED_PER_EDGE]
        return tuple(self.abstracts.ids[row] for row in rows.tolist())


class Lister:
    def __init__(
        self, source: Source, vocabulary: Vocabulary, dictionary: Dictionary, options: JudgingOptions
    ) -> None:
        self._source, self._vocabulary, self._dictionary = source, vocabulary, dictionary
        self._options = options
        self._read = lru_cache(maxsize=1024)(self._fetch)
        self._list = lru_cache(maxsize=1024)(self._rank)
        self._related = lru_cache(maxsize=1 << 18)(self._network_relates)

    def of_side(self, side: Query, other: Query) -> TopList:
        return self._list(side, None, side, other if self._options.hide_direct else ())

    def of_term(self, term: int, side: Query, other: Query) -> TopList:
        """The list of a term from `side`'s list. The term must be part of some heading."""
        frequencies = self._source.frequencies()
        headings = self._dictionary.headings[term]
        commonest = sorted(headings, key=lambda heading: -frequencies[self._vocabulary.index(heading)])
        query = (tuple(sorted(commonest[:HEADINGS_PER_TERM])),)
        return self._list(query, term, side, side + other if self._options.hide_direct else ())

    def _fetch(self, query: Query, term: int | None) -> Reading:
        citations = self._source.abstracts(query, self._options.abstracts)
        read = [(citation, self._dictionary.terms(citation.text)) for citation in citations]
        read = [(citation, terms) for citation, terms in read if term is None or term in terms]
        kept: Sequence[Citation] = [citation for citation, _ in read]
        terms = Mentions.of([citation.id for citation in kept], [terms for _, terms in read])
        return Reading(terms, tag_citations(kept, self._vocabulary) if self._options.hide_direct else None)

    def _rank(self, query: Query, expanded: int | None, side: Query, hidden: Query) -> TopList:
        reading = self._read(query, expanded)
        abstracts = reading.terms
        if reading.concepts is not None:
            abstracts = abstracts.take(self._rows_without(reading.concepts, hidden))
        concepts = tuple(concept for group in side for concept in group)
        own = self._dictionary.terms(
            " ".join(term for each in concepts for term in self._vocabulary.terms(each))
        )
        tally = abstracts.tally(len(self._dictionary.words))
        present = np.flatnonzero(tally)
        frequencies: dict[int, int] = {}
        offers: dict[str, tuple[float, int]] = {}
        for term in present[np.argsort(-tally[present], kind="stable")].tolist():
            if term in own or term == expanded or not (brought := self._brings(term, concepts)):
                continue
            frequencies[term] = int(tally[term])
            for offer in brought:
                weight, first = offers.get(offer, (0.0, term))
                share = frequencies[term] / len(abstracts) / self._dictionary.lengths.get(offer, 1)
                offers[offer] = (weight + share, first)
            if len(frequencies) == self._options.top_terms:
                break
        return TopList(abstracts, frequencies, offers)

    def _rows_without(self, concepts: Mentions, hidden: Query) -> Indices:
        hierarchy = hierarchy_of(self._vocabulary)
        groups_held = np.zeros(len(concepts), np.int64)
        for group in hidden:
            groups_held[concepts.rows_with(np.concatenate([hierarchy.subtree(each) for each in group]))] += 1
        return np.flatnonzero(groups_held < len(hidden))

    def _brings(self, term: int, side: tuple[str, ...]) -> Collection[str]:
        if self._options.method == "terms":
            return [word_id(self._dictionary.words[term])]
        headings = self._dictionary.headings.get(term, [])
        if self._options.method == "mesh":
            return headings
        return [heading for heading in headings if any(self._related(end, heading) for end in side)]

    def _network_relates(self, a: str, b: str) -> bool:
        return bool(self._vocabulary.relations(a, b) or self._vocabulary.relations(b, a))


def word_id(word: str) -> str:
    return f"word:{word}"
