"""Open discovery (Swanson 1986): from A, through the concepts it is cited with, to a C that it never is."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from literature.calibrated.bridges import bridge_strength, edge_strength, sound
from literature.calibrated.profiles import Reader, Study
from literature.graphs import BRIDGES_LISTED
from ontology.kinship import kinship

# A's most enriched concepts are followed: fewer on a source where each costs requests.
FOLLOWED = 100
FOLLOWED_WHEN_METERED = 20
# Mutual information is averaged over a partner's bridges, and an average of fewer than this is noise.
_FEWEST_AVERAGED = 3


@dataclass(frozen=True, slots=True)
class Partner:
    concept: str
    score: float
    bridges: tuple[str, ...]


def find_partners(
    reader: Reader, a: str, ranking: str, branches: tuple[str, ...] | None, limit: int
) -> list[Partner]:
    """Best first. `enrichment` sums a partner's bridges; the other rankings average them (Wren 2004)."""
    vocabulary, study = reader.vocabulary, reader.study(a)
    profile = sound(study.profile)
    followed = np.argsort(-profile.g2, kind="stable")[
        : FOLLOWED_WHEN_METERED if reader.source.metered else FOLLOWED
    ]
    bridges = [vocabulary.ids[index] for index in profile.concepts[followed].tolist()]
    strengths = np.zeros((len(bridges), len(vocabulary)))
    for row, bridge, first in zip(strengths, bridges, edge_strength(ranking, profile)[followed], strict=True):
        onward = sound(reader.study(bridge).profile)
        row[onward.concepts] = bridge_strength(ranking, first, edge_strength(ranking, onward))
    if ranking == "enrichment":
        scores = np.log1p(strengths).sum(axis=0)
    else:
        scores = strengths.sum(axis=0) / np.maximum((strengths > 0).sum(axis=0), _FEWEST_AVERAGED)

    def ranked() -> Iterator[Partner]:
        for index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
            concept = vocabulary.ids[index]
            if (branches is None or vocabulary.in_branch(concept, branches)) and _unknown(
                reader, study, concept
            ):
                best = np.argsort(-strengths[:, index], kind="stable")[:BRIDGES_LISTED].tolist()
                through = tuple(bridges[row] for row in best if strengths[row, index])
                yield Partner(concept, float(scores[index]), through)

    return list(islice(ranked(), limit))


def _unknown(reader: Reader, study: Study, concept: str) -> bool:
    related = kinship(reader.vocabulary, study.concept, concept, narrow=True)
    return not related and not len(reader.rows_on(study, concept))
