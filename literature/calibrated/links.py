"""Decides what joins two concepts: the vocabulary, a direct link, a bridge, or nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from literature.calibrated.bridges import Chain
from literature.calibrated.calibration import Calibration
from literature.calibrated.enrichment import DIRECT_CITATIONS, Overlap
from literature.calibrated.measures import Gauge, Measured
from literature.calibrated.profiles import WELL_STUDIED
from literature.claims import Reason
from literature.graphs import BRIDGES_LISTED
from literature.mentions import Indices
from literature.sources import pair_query
from ontology.kinship import Kinship, kinship, narrow_parents

# Each widening costs a count and a joint count.
MOST_WIDENINGS = 2
# A parent's few citations may all be about a sibling. With fewer than this, the ends must also be bridged.
_FIRM_WIDENING = 10
# Co-citation above chance, though short of a direct link, makes up for this much likeness.
_SUGGESTION_CREDIT = 0.03
# The score is logistic in the likeness over its threshold, plus this much per log of the direct G2.
_DIRECT_WEIGHT = 0.05
_SCORE_SCALE = 0.15


@dataclass(frozen=True, slots=True)
class Direct:
    """The citations that two concepts share."""

    a: str
    c: str
    overlap: Overlap
    citations: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Finding:
    a: str
    c: str
    status: Reason
    score: float
    direct: Direct | None = None
    """Unknown when direct citations are hidden."""
    kinship: Kinship | None = None
    widened: Direct | None = None
    bridges: tuple[str, ...] = ()
    chains: tuple[Chain, ...] = ()


class LinkFinder:
    def __init__(self, gauge: Gauge, calibration: Calibration, *, hide_direct: bool, ranking: str) -> None:
        self._gauge, self._reader, self._calibration = gauge, gauge.reader, calibration
        self._hide_direct, self._ranking = hide_direct, ranking

    def find(self, a: str, c: str) -> Finding:
        direct = None if self._hide_direct or a == c else self._direct(a, c)
        if not self._hide_direct and (tie := kinship(self._reader.vocabulary, a, c, narrow=True)):
            return Finding(a, c, Reason.VOCABULARY, 1.0, direct, tie)
        finding, margin = self._by_bridges(a, c, direct)
        if direct and self._calibration.is_direct(direct.overlap):
            finding = replace(finding, status=Reason.LITERATURE, chains=())
        elif direct and (widened := self._widened(finding)):
            finding = Finding(a, c, Reason.LITERATURE, 0.0, direct, widened=widened)
        return replace(finding, score=_score(margin, direct, finding.widened))

    def _widened(self, finding: Finding) -> Direct | None:
        for pair in self._widenings(finding.a, finding.c):
            widened = self._direct(*pair)
            firm = widened.overlap.count >= _FIRM_WIDENING or finding.status is not Reason.NO_LINK
            if firm and self._calibration.is_direct(widened.overlap):
                return widened
        return None

    def _direct(self, a: str, c: str) -> Direct:
        count_a, count_c = self._reader.count(a), self._reader.count(c)
        if not count_a or not count_c:
            return Direct(a, c, Overlap(0, 0.0, 0.0), ())
        [joint] = self._reader.source.joints([pair_query(a, c)])
        return Direct(a, c, Overlap.of(joint.count, count_a, count_c, self._reader.size), joint.citations)

    def _widenings(self, a: str, c: str) -> list[tuple[str, str]]:
        """The most promising ways to widen one end, as the other end's citations already read suggest."""
        options = [(promise, (parent, c)) for promise, parent in self._promising_parents(a, c)]
        options += [(promise, (a, parent)) for promise, parent in self._promising_parents(c, a)]
        return [pair for _, pair in sorted(options, key=lambda option: (-option[0], sorted(option[1])))][
            :MOST_WIDENINGS
        ]

    def _promising_parents(self, end: str, other: str) -> Iterator[tuple[float, str]]:
        reader = self._reader
        for parent in narrow_parents(reader.vocabulary, end):
            if reader.vocabulary.index(other) in reader.hierarchy.lineage(parent):
                continue
            study = reader.study(other)
            seen, read = len(reader.rows_on(study, parent)), len(study.mentions)
            at_least = reader.shares[reader.hierarchy.subtree(parent)].max() * read
            if seen > at_least and seen * study.total >= DIRECT_CITATIONS * read:
                yield seen / at_least, parent

    def _by_bridges(self, a: str, c: str, direct: Direct | None) -> tuple[Finding, float]:
        """The finding if there is no direct link, and by how much the likeness clears its threshold."""
        if min(self._reader.count(a), self._reader.count(c)) < WELL_STUDIED:
            return Finding(a, c, Reason.THIN_LITERATURE, 0.0, direct), 0.0
        link, limits = Measured(self._gauge, a, c), self._calibration
        margin = link.likeness - limits.likeness
        suggested = _SUGGESTION_CREDIT if direct and direct.overlap.suggestive else 0.0
        bridged = Finding(a, c, Reason.BRIDGE, 0.0, direct)
        if link.meeting.bridged and (margin + suggested > 0 or link.meeting.strongest > limits.strongest):
            return replace(bridged, bridges=self._distinct(link.meeting.ranked(self._ranking))), max(
                margin, 0
            )
        if limits.chain is not None and link.chain_strength > limits.chain:
            return replace(bridged, chains=tuple(link.chains)), 0.0
        return replace(bridged, status=Reason.NO_LINK), min(margin, 0)

    def _distinct(self, ranked: Indices) -> tuple[str, ...]:
        """The best bridges, less those that only repeat a better one more broadly or more narrowly."""
        chosen: list[str] = []
        repeats: set[int] = set()
        for index in ranked.tolist():
            if index not in repeats and len(chosen) < BRIDGES_LISTED:
                chosen.append(self._reader.vocabulary.ids[index])
                repeats.update(self._reader.hierarchy.lineage(chosen[-1]).tolist())
        return tuple(chosen)


def _score(margin: float, *directs: Direct | None) -> float:
    """From 0 to 1. A link that only just has a bridge, and no shared citation, scores 0.5."""
    g2 = max((direct.overlap.g2 for direct in directs if direct), default=0.0)
    return round(1 / (1 + math.exp(-(margin + _DIRECT_WEIGHT * math.log1p(g2)) / _SCORE_SCALE)), 4)
