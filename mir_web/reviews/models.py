"""A clinician's answer on one rule. Rows are never rewritten, so the table is its own history."""

from __future__ import annotations

from django.conf import settings
from django.db import models
from django.utils import timezone

from mir_web.analyses.models import Analysis, Rule

COMMENT_LENGTH = 2000


class Answer(models.TextChoices):
    OBVIOUS = "obvious"
    PROBABLE = "probable"
    SPURIOUS = "spurious"
    UNSURE = "unsure"


class State(models.TextChoices):
    CURRENT = "current"
    REPLACED = "replaced"
    UNDONE = "undone"


class ReviewQuerySet(models.QuerySet["Review"]):
    def current(self) -> ReviewQuerySet:
        return self.filter(state=State.CURRENT)


class Review(models.Model):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="reviews")
    rule = models.ForeignKey(Rule, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="reviews")
    answer = models.CharField(max_length=8, choices=Answer)
    comment = models.TextField(blank=True, max_length=COMMENT_LENGTH)
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=8, choices=State, default=State.CURRENT)
    blind = models.BooleanField(help_text="Whether it was given without sight of any other verdict.")
    revealed = models.BooleanField(
        default=False, help_text="Whether its blinded reviewer has since asked to see the other verdicts."
    )

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["rule", "reviewer"], condition=models.Q(state="current"), name="one_current_review"
            )
        ]

    def __str__(self) -> str:
        return f"review {self.pk} of rule {self.rule_id}"

    @property
    def is_current(self) -> bool:
        return self.state == State.CURRENT
