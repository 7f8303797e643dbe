"""A concept's profile: the concepts that its citations mention more often than citations in general."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from literature.calibrated.enrichment import g2
from literature.explanatory import explanatory
from literature.hierarchy import hierarchy_of
from literature.mentions import Indices, Mentions, take_rows
from literature.sources import Source, pair_query
from ontology.vocabulary import Vocabulary

Floats = NDArray[np.float64]

# Under this many citations, the absence of a link says nothing.
WELL_STUDIED = 20
# Weights grow with G2 up to about p = 0.05 and slowly after, so that no one concept fills a profile.
_WEIGHT_KNEE = 4.0
_CACHED_STUDIES = 2048


@dataclass(frozen=True, eq=False)
class Profile:
    """Parallel arrays over the enriched concepts, in vocabulary order."""

    citations: int
    concepts: Indices
    counts: Indices
    expected: Floats
    g2: Floats

    @cached_property
    def weights(self) -> Floats:
        return np.log1p(self.g2 / _WEIGHT_KNEE)

    @property
    def direction(self) -> Floats:
        """The weights at unit length."""
        return self.weights / (float(np.linalg.norm(self.weights)) or 1.0)

    def keeping(self, kept: NDArray[np.bool_]) -> "Profile":
        at = np.flatnonzero(kept)
        return Profile(self.citations, self.concepts[at], self.counts[at], self.expected[at], self.g2[at])


class Study:
    """What has been read about one concept: all its citations, or a sample of them."""

    def __init__(
        self, concept: str, total: int, mentions: Mentions, shares: Floats, allowed: NDArray[np.bool_]
    ) -> None:
        self.concept, self.total, self.mentions = concept, total, mentions
        tally = mentions.tally(len(shares))
        self._candidates = np.flatnonzero((tally > 0) & allowed)
        self._counts = tally[self._candidates]
        self._shares = shares[self._candidates] / shares.sum()
        self._width = len(shares)
        self.profile = self._profile(self._counts, len(mentions), len(mentions.concepts))

    def without(self, rows: Indices) -> Profile:
        """The profile with some citations left out."""
        if not len(rows):
            return self.profile
        _, hidden = take_rows(self.mentions.offsets, self.mentions.concepts, rows)
        counts = self._counts - np.bincount(hidden, minlength=self._width)[self._candidates]
        return self._profile(
            counts, len(self.mentions) - len(rows), len(self.mentions.concepts) - len(hidden)
        )

    def _profile(self, counts: Indices, citations: int, mentions: int) -> Profile:
        """Expected counts follow mentions, not citations: a bare title names less than an abstract."""
        expected = self._shares * mentions
        at = np.flatnonzero(counts > expected)
        counts, expected = counts[at], expected[at]
        return Profile(citations, self._candidates[at], counts, expected, g2(counts, expected, citations))


class Reader:
    """Reads each concept's citations once."""

    def __init__(self, source: Source, vocabulary: Vocabulary) -> None:
        self.source, self.vocabulary = source, vocabulary
        self.hierarchy = hierarchy_of(vocabulary)
        self.count = lru_cache(maxsize=None)(self._count)
        self.study = lru_cache(maxsize=_CACHED_STUDIES)(self._study)

    @cached_property
    def size(self) -> int:
        return self.source.size

    @cached_property
    def survey(self) -> Mentions:
        return self.source.survey()

    @cached_property
    def shares(self) -> Floats:
        """The share of all citations that mention each concept. One never seen gets half the least seen."""
        frequencies = self.source.frequencies()
        least = frequencies[frequencies > 0].min(initial=max(self.size, 1))
        return np.asarray(np.maximum(frequencies, least / 2) / max(self.size, 1))

    def ask_ahead(self, concepts: Iterable[str], pairs: Iterable[tuple[str, str]] = ()) -> None:
        """Lets a metered source, which keeps its answers, send these requests side by side."""
        if self.source.metered:
            wanted = sorted(set(concepts))
            self.source.counts(wanted)
            self.source.read_ahead([concept for concept in wanted if self.count(concept) >= WELL_STUDIED])
            cited = {pair_query(a, c) for a, c in pairs if a != c and self.count(a) and self.count(c)}
            self.source.joints(sorted(cited))

    def apart(self, a: Study, c: Study) -> tuple[Profile, Profile]:
        """Both profiles, without the citations that hold both ends and without either end's lineage."""
        return self._apart_from(a, c.concept), self._apart_from(c, a.concept)

    def rows_on(self, study: Study, concept: str) -> Indices:
        """Which of a study's citations are also on another concept."""
        return study.mentions.rows_with(self.hierarchy.subtree(concept))

    def _apart_from(self, study: Study, other: str) -> Profile:
        profile = study.without(self.rows_on(study, other))
        return profile.keeping(self.hierarchy.outside_lineage(other)[profile.concepts])

    def _count(self, concept: str) -> int:
        return self.source.counts([concept])[0]

    def _study(self, concept: str) -> Study:
        allowed = explanatory(self.vocabulary) & self.hierarchy.outside_lineage(concept)
        return Study(concept, self.count(concept), self.source.mentions(concept), self.shares, allowed)
