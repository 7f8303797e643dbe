"""Judges rules link by link."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from functools import cached_property, lru_cache
from itertools import chain, product
from typing import Any

from literature.calibrated.calibration import Calibration, calibrate, source_wide
from literature.calibrated.explanation import Explainer
from literature.calibrated.links import LinkFinder
from literature.calibrated.measures import Gauge
from literature.calibrated.panel import Panel
from literature.calibrated.profiles import Reader
from literature.calibrated.verdicts import decide, strength
from literature.claims import Claim, Evidence, Judgement, Reason
from literature.options import RANKINGS, JudgingOptions
from literature.sources import Source
from ontology.vocabulary import Vocabulary

Concepts = tuple[str, ...]

_CACHED_LINKS = 1 << 16


class CalibratedJudge:
    def __init__(
        self, source: Source, vocabulary: Vocabulary, options: JudgingOptions, ranking: str = RANKINGS[0]
    ) -> None:
        self._reader, self._options, self._ranking = Reader(source, vocabulary), options, ranking
        self._links: tuple[Calibration, _Links] | None = None

    def calibrate(self, claims: Sequence[Claim]) -> dict[str, Any]:
        """The thresholds depend on the source and the options, never on the claims."""
        return asdict(calibrate(self._source_wide, self._options))

    def judge(self, claims: Sequence[Claim], calibration: Mapping[str, Any]) -> list[Judgement]:
        thresholds = Calibration(**{field.name: calibration[field.name] for field in fields(Calibration)})
        if self._links is None or self._links[0] != thresholds:
            gauge = Gauge(self._reader, Panel.from_dict(self._source_wide["panel"]))
            finder = LinkFinder(
                gauge, thresholds, hide_direct=self._options.hide_direct, ranking=self._ranking
            )
            self._links = thresholds, _Links(self._reader, finder)
        links = [_links_of(claim, self._reader.vocabulary) for claim in claims]
        pairs = {pair for each in links for a, c, forced in each if not forced for pair in product(a, c)}
        self._reader.ask_ahead(chain.from_iterable(pairs), () if self._options.hide_direct else pairs)
        between = self._links[1].between
        return [
            decide([between(*link) for link in each], claim.data_check)
            for claim, each in zip(claims, links, strict=True)
        ]

    @cached_property
    def _source_wide(self) -> dict[str, Any]:
        return source_wide(self._reader)


def _links_of(claim: Claim, vocabulary: Vocabulary) -> list[tuple[Concepts, Concepts, bool]]:
    """Each link's ends, less any concept that the vocabulary has dropped, and whether coding forces it."""
    antecedent, consequent = (
        [tuple(concept for concept in end.concepts if concept in vocabulary) for end in side]
        for side in (claim.antecedent, claim.consequent)
    )
    return [
        (a, c, (row, column) in claim.forced)
        for (row, a), (column, c) in product(enumerate(antecedent), enumerate(consequent))
    ]


class _Links:
    """The evidence on each link, worked out once."""

    def __init__(self, reader: Reader, finder: LinkFinder) -> None:
        self._explainer = Explainer(reader)
        self._find = lru_cache(_CACHED_LINKS)(finder.find)
        self._explain = lru_cache(_CACHED_LINKS)(self._explainer.explain)
        self.between = lru_cache(_CACHED_LINKS)(self._best)

    def _best(self, a: Concepts, c: Concepts, forced: bool) -> Evidence:
        """An item with several concepts takes its best one."""
        if forced or not a or not c:
            status = Reason.CODING if forced else Reason.UNLINKED
            return self._explainer.without_literature(next(iter(a), None), next(iter(c), None), status)
        findings = (self._find(*pair) for pair in product(a, c))
        return self._explain(max(findings, key=lambda finding: strength(finding.status, finding.score)))
