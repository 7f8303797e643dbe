"""Thresholds, set so that a stated share of random pairs of conditions passes them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from literature.calibrated.enrichment import Overlap
from literature.calibrated.measures import MEASURES, Gauge
from literature.calibrated.panel import PANEL_VERSION, PanelProfiles, read_panel
from literature.calibrated.profiles import Floats, Reader, Study
from literature.options import JudgingOptions
from ontology.kinship import kinship

# Places a rate of 8% to within about half a point.
RANDOM_PAIRS = 4000
# A random pair with this much direct evidence (p < 0.05) may be a true link, and is no test of a false one.
_ASSOCIATED_G2 = 3.84
# The shares of the false-bridge rate that the two lesser measures may use. Likeness takes the rest.
_SHARES = {"strongest": 0.12, "chain": 0.04}
# A direct link is more enriched than this share of random pairs with as many citations, and this much at least.
_DIRECT_QUANTILE = 0.85
_LEAST_DIRECT_RATIO = 1.5
_RATIO_BANDS = 4
_PAIRS_PER_BAND = 50


@dataclass(frozen=True)
class Scale:
    """A measure's mean and spread among random pairs, as linear functions of the ends' sizes."""

    mean: Sequence[float]
    spread: Sequence[float]
    smallest: float
    largest: float

    @classmethod
    def fit(cls, values: Floats, sizes: Floats) -> "Scale":
        terms = np.column_stack([np.ones(len(sizes)), sizes])
        mean = np.linalg.lstsq(terms, values)[0]
        spread = np.linalg.lstsq(terms, np.abs(values - terms @ mean))[0]
        return cls(mean.tolist(), spread.tolist(), float(sizes.min()), float(sizes.max()))

    def standardise(self, value: float, sizes: Sequence[float]) -> float:
        low, high = (min(max(size, self.smallest), self.largest) for size in sizes)
        mean, spread = (terms[0] + terms[1] * low + terms[2] * high for terms in (self.mean, self.spread))
        return (value - mean) / max(spread, 0.1)


_AS_MEASURED = Scale((0, 0, 0), (1, 0, 0), 0, 0)
# For a source too small for the panel: what a mid-sized library gives at the default rate.
_UNCALIBRATED = {"likeness": 1.3, "strongest": 5.5, "chain": 6.0}


@dataclass(frozen=True)
class Calibration:
    panel_version: int
    panel_size: int
    random_pairs: int
    false_bridge_rate: float
    scales: Mapping[str, Scale]
    thresholds: Mapping[str, float]
    """A measure with no threshold is not used."""
    direct_ratios: Sequence[Sequence[float]]
    """Points (log expected count, ratio): the enrichment that a direct link must exceed."""

    def to_dict(self) -> dict[str, Any]:
        return {"method": "calibrated", **asdict(self)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Calibration":
        scales = {name: Scale(**scale) for name, scale in stored["scales"].items()}
        return cls(**{name: stored[name] for name in cls.__dataclass_fields__} | {"scales": scales})

    def is_direct(self, overlap: Overlap) -> bool:
        return overlap.significant and overlap.ratio > self.direct_ratio(overlap.expected)

    def direct_ratio(self, expected: float) -> float:
        at, ratios = zip(*self.direct_ratios, strict=True)
        return float(np.interp(np.log(max(expected, 1e-9)), at, ratios))


def source_wide(reader: Reader) -> dict[str, Any]:
    """The panel's profiles and its random pairs' measures. The source keeps them, so they are made once."""
    return reader.source.remember(f"panel-{PANEL_VERSION}", lambda: _measure_panel(reader))


def calibrate(measured: Mapping[str, Any], options: JudgingOptions) -> Calibration:
    """Spends the false-bridge rate on the measures: the lesser ones first, then likeness."""
    used = [name for name in MEASURES if name != "chain" or options.levels > 1]
    null = {name: np.array(values) for name, values in measured["null"].items()}
    pairs = len(null.get("likeness", ()))
    thresholds = {} if pairs else {name: _UNCALIBRATED[name] for name in used}
    passed = np.zeros(pairs, np.bool_)
    for name in reversed(used) if pairs else ():
        allowed = int(options.false_bridge_rate * pairs * _SHARES.get(name, 1))
        if name == "likeness":
            allowed = max(allowed - int(passed.sum()), 0)
            null[name][passed | ~np.array(measured["bridged"])] = null[name].min()
        thresholds[name] = float(np.sort(null[name])[-allowed - 1])
        passed |= null[name] > thresholds[name]
    scales = {name: Scale(**scale) for name, scale in measured["scales"].items()}
    rate, ratios = options.false_bridge_rate, measured["direct_ratios"]
    return Calibration(PANEL_VERSION, measured["panel_size"], pairs, rate, scales, thresholds, ratios)


def _measure_panel(reader: Reader) -> dict[str, Any]:
    studies = read_panel(reader)
    profiles = PanelProfiles.of(studies)
    gauge = Gauge(reader, profiles)
    ratios, rows, bridged = [], [], []
    for a, c in _random_pairs(studies, reader):
        overlap, scale = _sampled_overlap(a, c, reader)
        if overlap.expected >= 1:
            ratios.append((np.log(overlap.expected * scale), overlap.ratio))
        if overlap.g2 < _ASSOCIATED_G2:
            measured = gauge.measure(a.concept, c.concept)
            rows.append([*measured.sizes, *(getattr(measured, name) for name in MEASURES)])
            bridged.append(measured.meeting.bridged)
    scales, null = dict.fromkeys(MEASURES, _AS_MEASURED), {}
    if len(rows) >= RANDOM_PAIRS // 20:
        sizes, columns = np.array(rows)[:, :2], np.array(rows)[:, 2:].T
        for name, values in zip(MEASURES, columns, strict=True):
            scales[name] = Scale.fit(values, sizes)
            null[name] = [
                round(scales[name].standardise(*each), 4) for each in zip(values, sizes, strict=True)
            ]
    return {
        "panel_size": len(studies),
        "profiles": profiles.to_dict(),
        "scales": {name: asdict(scale) for name, scale in scales.items()},
        "null": null,
        "bridged": bridged,
        "direct_ratios": _direct_ratios(ratios),
    }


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
