"""Thresholds, set so that a stated share of random pairs of conditions passes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from literature.calibrated.enrichment import SUGGESTIVE_G2, Overlap
from literature.calibrated.measures import Gauge, Measured
from literature.calibrated.panel import PANEL_VERSION, Panel, read_panel
from literature.calibrated.profiles import Floats, Reader, Study
from literature.options import JudgingOptions
from ontology.kinship import kinship

# Places a rate of 5% to within half a point.
RANDOM_PAIRS = 4000
# The shares of the false-bridge rate that the strongest bridges and the second level may use.
_STRONGEST_SHARE = 0.2
_CHAIN_SHARE = 0.03
# Fewer random pairs than this cannot place a threshold.
_FEWEST_PAIRS = 200
# A direct link is more enriched than this share of frequency-matched random pairs, and this much at least.
_DIRECT_QUANTILE = 0.85
_LEAST_DIRECT_RATIO = 1.5
_RATIO_BANDS = 4
_PAIRS_PER_BAND = 50


@dataclass(frozen=True)
class Calibration:
    """The defaults are those of a mid-sized library, and serve a source too small for the panel."""

    false_bridge_rate: float
    panel_size: int
    random_pairs: int
    direct_ratios: Sequence[Sequence[float]]
    """Points (log expected count, ratio): the enrichment that a direct link must exceed."""
    likeness: float = 0.25
    strongest: float = 15.0
    chain: float | None = 80.0
    """None when only one level is searched."""
    panel_version: int = PANEL_VERSION
    method: str = "calibrated"

    def is_direct(self, overlap: Overlap) -> bool:
        return overlap.significant and overlap.ratio > self.direct_ratio(overlap.expected)

    def direct_ratio(self, expected: float) -> float:
        at, ratios = zip(*self.direct_ratios, strict=True)
        return float(np.interp(np.log(max(expected, 1e-9)), at, ratios))


def source_wide(reader: Reader) -> dict[str, Any]:
    """The panel's profiles and its random pairs' measures. The source keeps them, so they are made once."""
    return reader.source.remember(f"panel-{PANEL_VERSION}", lambda: _measure_panel(reader))


def calibrate(measured: Mapping[str, Any], options: JudgingOptions) -> Calibration:
    """Spends the false-bridge rate on the measures in turn, each on the random pairs not yet passed."""
    pairs, deep = len(measured["null"]), options.levels > 1
    members = len(measured["panel"]["members"])
    usual = Calibration(options.false_bridge_rate, members, pairs, measured["direct_ratios"])
    if pairs < _FEWEST_PAIRS:
        return usual if deep else replace(usual, chain=None)
    likeness, strongest, chain = np.array(measured["null"]).T
    allowed = options.false_bridge_rate * pairs
    passed = np.zeros(pairs, np.bool_)

    def spend(values: Floats, share: float) -> float:
        """The lowest threshold at which no more than `share` of the allowance has passed in all."""
        left = int(allowed * share) - int(passed.sum())
        threshold = float(np.sort(np.where(passed, values.min(), values))[-left - 1])
        passed[values > threshold] = True
        return threshold

    return replace(
        usual,
        strongest=spend(strongest, _STRONGEST_SHARE),
        likeness=spend(np.where(strongest > 0, likeness, likeness.min()), 1 - _CHAIN_SHARE * deep),
        chain=spend(chain, 1) if deep else None,
    )


def _measure_panel(reader: Reader) -> dict[str, Any]:
    studies = read_panel(reader)
    gauge = Gauge(reader, Panel.of(studies, len(reader.vocabulary)))
    ratios, null = [], []
    for a, c in _random_pairs(studies, reader):
        overlap, scale = _sampled_overlap(a, c, reader)
        if overlap.expected >= 1:
            ratios.append((np.log(overlap.expected * scale), overlap.ratio))
        # A pair that is cited together may be a true link, and is no test of a false one.
        if overlap.g2 < SUGGESTIVE_G2:
            link = Measured(gauge, a.concept, c.concept)
            null.append(
                [round(each, 5) for each in (link.likeness, link.meeting.strongest, link.chain_strength)]
            )
    return {"panel": gauge.panel.to_dict(), "null": null, "direct_ratios": _direct_ratios(ratios)}


def _random_pairs(studies: Sequence[Study], reader: Reader) -> list[tuple[Study, Study]]:
    """Each condition with those that follow it in the panel's shuffled order, less the pairs that are kin."""
    places = sorted(combinations(range(len(studies)), 2), key=lambda pair: (pair[1] - pair[0], pair))
    pairs = [(studies[first], studies[second]) for first, second in places[:RANDOM_PAIRS]]
    return [(a, c) for a, c in pairs if not kinship(reader.vocabulary, a.concept, c.concept, narrow=True)]


def _sampled_overlap(a: Study, c: Study, reader: Reader) -> tuple[Overlap, float]:
    """The overlap within the rarer end's sample, which costs no request, and the factor up to all of it."""
    rare, common = sorted((a, c), key=lambda study: study.total)
    read = len(rare.mentions)
    overlap = Overlap.of(len(reader.rows_on(rare, common.concept)), read, common.total, reader.size)
    return overlap, rare.total / max(read, 1)


def _direct_ratios(points: Sequence[tuple[float, float]]) -> list[list[float]]:
    bands = min(_RATIO_BANDS, len(points) // _PAIRS_PER_BAND)
    if not bands:
        return [[0.0, _LEAST_DIRECT_RATIO]]
    return [
        [
            float(np.median(band[:, 0])),
            max(float(np.quantile(band[:, 1], _DIRECT_QUANTILE)), _LEAST_DIRECT_RATIO),
        ]
        for band in np.array_split(np.array(sorted(points)), bands)
    ]
