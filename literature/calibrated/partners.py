"""Open discovery (Swanson 1986): from A, through the concepts cited with it, to a C that is not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from literature.calibrated.bridges import bridge_strength, edge_strength, sound
from literature.calibrated.enrichment import Overlap
from literature.calibrated.profiles import Reader, Study
from literature.graphs import BRIDGES_LISTED
from literature.sources import pair_query
from ontology.kinship import kinship

# How many of A's most enriched concepts are followed: fewer on a source where each costs requests.
FOLLOWED = 250
FOLLOWED_WHEN_METERED = 20
# On a metered source, the candidates checked for each partner wanted.
_CHECKED_PER_PARTNER = 4
# Mutual information is averaged over a partner's bridges, and an average of fewer than this is noise.
_FEWEST_AVERAGED = 3


@dataclass(frozen=True, slots=True)
class Partner:
    concept: str
    score: float
    bridges: tuple[str, ...]
    count: int
    """The citations it shares with A: none, unless A has more citations than were read."""


def find_partners(
    reader: Reader, a: str, ranking: str, branches: tuple[str, ...], limit: int
) -> list[Partner]:
    """Best first. `enrichment` sums a partner's ten best bridges; the others average all (Wren 2004)."""
    vocabulary, study = reader.vocabulary, reader.study(a)
    bridges, strengths = _follow(reader, study, ranking)
    if ranking == "enrichment":
        scores = np.log1p(np.sort(strengths, axis=0)[-BRIDGES_LISTED:]).sum(axis=0)
    else:
        scores = strengths.sum(axis=0) / np.maximum((strengths > 0).sum(axis=0), _FEWEST_AVERAGED)
    ranked = (vocabulary.ids[at] for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)])
    candidates = (concept for concept in ranked if not branches or vocabulary.in_branch(concept, branches))
    partners = []
    for concept, count in islice(_unknown(reader, study, candidates, limit), limit):
        index = vocabulary.index(concept)
        best = np.argsort(-strengths[:, index], kind="stable")[:BRIDGES_LISTED].tolist()
        through = tuple(bridges[row] for row in best if strengths[row, index])
        partners.append(Partner(concept, float(scores[index]), through, count))
    return partners


def _follow(reader: Reader, study: Study, ranking: str) -> tuple[list[str], NDArray[np.float32]]:
    """The bridges that lead out of A, and the strength of each to every concept."""
    profile = sound(study.profile)
    followed = np.argsort(-profile.g2, kind="stable")
    followed = followed[: FOLLOWED_WHEN_METERED if reader.source.metered else FOLLOWED]
    bridges = [reader.vocabulary.ids[index] for index in profile.concepts[followed].tolist()]
    reader.ask_ahead(bridges)
    strengths = np.zeros((len(bridges), len(reader.vocabulary)), np.float32)
    for row, bridge, first in zip(strengths, bridges, edge_strength(ranking, profile)[followed], strict=True):
        onward = sound(reader.study(bridge).profile)
        row[onward.concepts] = bridge_strength(ranking, first, edge_strength(ranking, onward))
    return bridges, strengths


def _unknown(
    reader: Reader, study: Study, candidates: Iterator[str], limit: int
) -> Iterator[tuple[str, int]]:
    """The candidates that are not A's kin and that its citations do not mention, with their exact overlap."""
    a = study.concept
    unseen = (
        concept
        for concept in candidates
        if not len(reader.rows_on(study, concept)) and not kinship(reader.vocabulary, a, concept, narrow=True)
    )
    if len(study.mentions) >= study.total:
        yield from ((concept, 0) for concept in unseen)
        return
    checked = islice(unseen, _CHECKED_PER_PARTNER * limit if reader.source.metered else None)
    while batch := list(islice(checked, limit)):
        joints = reader.source.joints([pair_query(a, concept) for concept in batch])
        for concept, count, joint in zip(batch, reader.source.counts(batch), joints, strict=True):
            if not Overlap.of(joint.count, study.total, count, reader.size).significant:
                yield concept, joint.count
