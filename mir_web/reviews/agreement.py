"""MIR against the reviewers of one analysis, and the reviewers against each other."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from mir_web.analyses.viewer import Viewer
from mir_web.reviews.blinding import reviews_shown
from mir_web.reviews.confusion import Confusion


@dataclass(frozen=True)
class MethodAgreement:
    """Rows are the reviewers' answers and columns MIR's verdicts. With no `reviewer`, all are pooled."""

    method: str
    reviewer: str | None
    confusion: Confusion


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    confusion: Confusion


@dataclass(frozen=True)
class Agreement:
    reviews: int
    blind_reviews: int
    methods: list[MethodAgreement]
    methods_by_reviewer: list[MethodAgreement]
    reviewers: list[PairAgreement]


def agreement_of(viewer: Viewer, user: User) -> Agreement:
    """Over current answers. A method counts with the last verdicts that it gave, however long ago."""
    if viewer.blind:
        raise PermissionDenied("This analysis is blinded. Agreement shows once a researcher lifts that.")
    reviews = reviews_shown(viewer, user).current()
    rows = list(reviews.values_list("reviewer__username", "rule", "answer", "rule__verdicts", "blind"))
    pooled, single = defaultdict(list), defaultdict(list)
    answers: dict[str, dict[int, str]] = defaultdict(dict)
    for name, rule, answer, verdicts, _ in rows:
        answers[name][rule] = answer
        for method, verdict in verdicts.items():
            pooled[method].append((answer, verdict))
            single[method, name].append((answer, verdict))

    def between(first: str, second: str) -> PairAgreement:
        shared = answers[first].keys() & answers[second].keys()
        pairs = ((answers[first][rule], answers[second][rule]) for rule in shared)
        return PairAgreement(first, second, Confusion.of(pairs))

    return Agreement(
        reviews=len(rows),
        blind_reviews=sum(blind for *_, blind in rows),
        methods=[MethodAgreement(method, None, Confusion.of(pooled[method])) for method in sorted(pooled)],
        methods_by_reviewer=[MethodAgreement(*key, Confusion.of(single[key])) for key in sorted(single)],
        reviewers=[between(*pair) for pair in combinations(sorted(answers), 2)],
    )
