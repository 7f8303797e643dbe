"""One reviewer's way through an analysis's cards."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from mir_web.analyses.models import Rule
from mir_web.analyses.viewer import Viewer
from mir_web.reviews.models import Review, ReviewQuerySet


@dataclass(frozen=True)
class ReviewQueue:
    """A card is answered once the reviewer has answered any of its rules."""

    viewer: Viewer
    user: User

    @property
    def answers(self) -> ReviewQuerySet:
        return Review.objects.filter(analysis=self.viewer.analysis, reviewer=self.user).current()

    @property
    def _rules(self) -> QuerySet[Rule]:
        """In order, such that a card's first rule is the one to show."""
        if not self.viewer.analysis.blinded:
            return self.viewer.rules.filter(leads_card=True)
        # That a rule is flagged gives its verdict away, so a blinded queue holds every card, shuffled.
        return self.viewer.rules.order_by("card", "number")

    def next_rule(self) -> Rule | None:
        waiting = self._rules.exclude(card__in=self.answers.values("rule__card"))
        key = waiting.values_list("pk", flat=True).first()
        return None if key is None else Rule.objects.get(pk=key)

    def progress(self) -> tuple[int, int]:
        """Cards answered, and cards in all."""
        cards = self._rules.order_by().values("card")
        if self.viewer.analysis.blinded:
            cards = cards.distinct()
        return cards.filter(card__in=self.answers.values("rule__card")).count(), cards.count()
