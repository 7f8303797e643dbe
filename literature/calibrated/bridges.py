"""Concepts that are enriched at both ends of a link, and chains of two where there is none."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from pyroaring import BitMap

from literature.calibrated.enrichment import (
    DIRECT_CITATIONS,
    DIRECT_G2,
    SUGGESTIVE_CITATIONS,
    SUGGESTIVE_G2,
    g2,
)
from literature.calibrated.profiles import Floats, Profile, Reader
from literature.explanatory import anatomical
from literature.mentions import Indices, bitmap_of

# Two literatures that share a few strong bridges and little else are judged on this many.
STRONGEST = 5
# The second level starts from this many of each end's most enriched concepts.
CHAIN_STARTS = 8


def sound(profile: Profile) -> Profile:
    """The part of a profile that is firm enough to draw as edges."""
    return profile.keeping((profile.counts >= SUGGESTIVE_CITATIONS) & (profile.g2 >= SUGGESTIVE_G2))


def edge_strength(ranking: str, profile: Profile) -> Floats:
    """G2 for `enrichment`; otherwise the pointwise mutual information, in bits."""
    return profile.g2 if ranking == "enrichment" else np.log2(profile.counts / profile.expected)


def bridge_strength(ranking: str, first: Floats, second: Floats) -> Floats:
    """From its two edges: their mean for `average_mi` (Wren 2004), and otherwise the weaker."""
    return (first + second) / 2 if ranking == "average_mi" else np.minimum(first, second)


class Meeting:
    """Two profiles laid side by side."""

    def __init__(self, a: Profile, c: Profile, width: int) -> None:
        self.a, self.c = a, c
        place = np.zeros(width, np.int32)
        place[c.concepts] = np.arange(1, len(c.concepts) + 1)
        found = place[a.concepts]
        self._in_a = np.flatnonzero(found)
        self._in_c = found[self._in_a] - 1

    @property
    def cosine(self) -> float:
        return float(self.a.direction[self._in_a] @ self.c.direction[self._in_c])

    @property
    def strongest(self) -> float:
        """The summed strength of the best few bridges."""
        return float(np.log1p(np.sort(self._bridges[1])[-STRONGEST:]).sum())

    @property
    def bridged(self) -> bool:
        return len(self._bridges[0]) > 0

    def ranked(self, ranking: str) -> Indices:
        """The bridges as vocabulary indices, best first."""
        at, _ = self._bridges
        in_a, in_c = self._in_a[at], self._in_c[at]
        strength = bridge_strength(
            ranking, edge_strength(ranking, self.a)[in_a], edge_strength(ranking, self.c)[in_c]
        )
        return self.a.concepts[in_a[np.argsort(-strength, kind="stable")]]

    @cached_property
    def _bridges(self) -> tuple[Indices, Floats]:
        """Where among the shared concepts both edges are sound, and the weaker G2 there."""
        weaker = np.minimum(self.a.g2[self._in_a], self.c.g2[self._in_c])
        fewer = np.minimum(self.a.counts[self._in_a], self.c.counts[self._in_c])
        at = np.flatnonzero((fewer >= SUGGESTIVE_CITATIONS) & (weaker >= SUGGESTIVE_G2))
        return at, weaker[at]


@dataclass(frozen=True, slots=True)
class Chain:
    """A path from one end through `first` and `second` to the other, as strong as its weakest G2."""

    first: str
    second: str
    strength: float


class ChainFinder:
    """Reads the middle edge from the source's survey, so that the second level costs no request."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._naming = lru_cache(maxsize=1 << 14)(self._rows_naming)
        self._on = lru_cache(maxsize=1 << 12)(self._rows_on)

    def find(self, a: str, c: str, meeting: Meeting) -> list[Chain]:
        """Best first. Every edge is as firm as a direct link."""
        (firsts, first_g2), (seconds, second_g2) = self._starts(meeting.a), self._starts(meeting.c)
        if not firsts or not seconds:
            return []
        hidden = self._on(a) & self._on(c)
        left = [self._naming(first) - hidden if hidden else self._naming(first) for first in firsts]
        right = [self._naming(second) for second in seconds]
        shared = np.array([[rows.intersection_cardinality(others) for others in right] for rows in left])
        size = len(self._reader.survey)
        expected = np.outer([len(rows) for rows in left], [len(rows) for rows in right]) / size
        middle = g2(shared, expected, size) * (shared >= DIRECT_CITATIONS)
        strength = np.minimum(middle, np.minimum.outer(first_g2, second_g2))
        ids, hierarchy = self._reader.vocabulary.ids, self._reader.hierarchy
        chains = [
            Chain(ids[firsts[row]], ids[seconds[column]], float(strength[row, column]))
            for row, column in np.argwhere(strength > DIRECT_G2).tolist()
            if seconds[column] not in hierarchy.lineage(ids[firsts[row]])
        ]
        return sorted(chains, key=lambda chain: -chain.strength)

    def _rows_naming(self, index: int) -> BitMap:
        return bitmap_of(self._reader.survey.rows_with(np.array([index])))

    def _rows_on(self, concept: str) -> BitMap:
        return bitmap_of(self._reader.survey.rows_with(self._reader.hierarchy.subtree(concept)))

    def _starts(self, profile: Profile) -> tuple[list[int], Floats]:
        strong = (profile.g2 > DIRECT_G2) & (profile.counts >= DIRECT_CITATIONS)
        # From one end's organ to the other's is a path between any two conditions.
        firm = np.flatnonzero(strong & ~anatomical(self._reader.vocabulary)[profile.concepts])
        best = firm[np.argsort(-profile.g2[firm], kind="stable")[:CHAIN_STARTS]]
        return profile.concepts[best].tolist(), profile.g2[best]
