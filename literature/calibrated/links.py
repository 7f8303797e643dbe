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
from ontology.kinship import Kinship, kinship, narrow_parents

# Each widening costs a count and a joint count.
MOST_WIDENINGS = 2
# The score is a logistic function of the standardised likeness plus this much per log of the direct G2.
_DIRECT_WEIGHT = 1.5
_SCORE_SCALE = 4.0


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
        if self._hide_direct:
            return self._by_bridges(a, c, None, 0.0)
        if tie := kinship(self._reader.vocabulary, a, c, narrow=True):
            return Finding(a, c, Reason.VOCABULARY, 1.0, self._direct(a, c) if a != c else None, tie)
        direct = self._direct(a, c)
        if self._calibration.is_direct(direct.overlap):
            return replace(self._by_bridges(a, c, direct, direct.overlap.g2, False), status=Reason.LITERATURE)
        for wider in self._widenings(a, c):
            if self._calibration.is_direct((widened := self._direct(*wider)).overlap):
                score = self._by_bridges(a, c, direct, widened.overlap.g2, False).score
                return Finding(a, c, Reason.LITERATURE, score, direct, widened=widened)
        return self._by_bridges(a, c, direct, direct.overlap.g2)

    def _direct(self, a: str, c: str) -> Direct:
        count_a, count_c = self._reader.count(a), self._reader.count(c)
        if not count_a or not count_c:
            return Direct(a, c, Overlap(0, 0.0, 0.0), ())
        [joint] = self._reader.source.joints([tuple(sorted([(a,), (c,)]))])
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

    def _by_bridges(
        self, a: str, c: str, direct: Direct | None, direct_g2: float, deep: bool = True
    ) -> Finding:
        """With `deep`, the second level is searched if the first fails."""
        if min(self._reader.count(a), self._reader.count(c)) < WELL_STUDIED:
            return Finding(a, c, Reason.THIN_LITERATURE, _score(0.0, direct_g2), direct)
        measured = self._gauge.measure(a, c)
        likeness = self._standard(measured, "likeness")
        finding = Finding(a, c, Reason.NO_LINK, _score(likeness, direct_g2), direct)
        # A link that a lesser measure carries scores as one that likeness only just does.
        passing = _score(max(likeness, self._calibration.thresholds["likeness"]), direct_g2)
        if measured.meeting.bridged and (
            self._passes(measured, "likeness") or self._passes(measured, "strongest")
        ):
            return replace(finding, status=Reason.BRIDGE, score=passing, bridges=self._distinct(measured))
        if deep and self._passes(measured, "chain") and measured.chains:
            return replace(finding, status=Reason.BRIDGE, score=passing, chains=tuple(measured.chains))
        return finding

    def _standard(self, measured: Measured, name: str) -> float:
        return self._calibration.scales[name].standardise(getattr(measured, name), measured.sizes)

    def _passes(self, measured: Measured, name: str) -> bool:
        threshold = self._calibration.thresholds.get(name)
        return threshold is not None and self._standard(measured, name) > threshold

    def _distinct(self, measured: Measured) -> tuple[str, ...]:
        ids = self._reader.vocabulary.ids
        return tuple(ids[index] for index in measured.meeting.ranked(self._ranking)[:BRIDGES_LISTED].tolist())


def _score(likeness: float, direct_g2: float) -> float:
    evidence = likeness + _DIRECT_WEIGHT * math.log1p(direct_g2)
    return round(1 / (1 + math.exp(-max(evidence, -100) / _SCORE_SCALE)), 4)
