"""PubMed's answers, which every analysis shares, and the questions asked on the Explore page."""

from datetime import timedelta
from typing import ClassVar

from django.conf import settings
from django.db import models
from django.utils import timezone

from mir_web.jobs.models import Job


class CachedAnswer(models.Model):
    refresh_age: ClassVar[timedelta]

    key = models.CharField(max_length=40, primary_key=True)
    value = models.BinaryField()
    fetched = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.key


class CachedSearch(CachedAnswer):
    """A count, with the first PMIDs. PubMed grows by about 1% in a quarter."""

    refresh_age = timedelta(days=90)


class CachedProfile(CachedAnswer):
    """The concepts in each of a concept's citations."""

    refresh_age = timedelta(days=90)


class CachedCitation(CachedAnswer):
    """One citation with its text, which may be indexed or retracted later."""

    refresh_age = timedelta(days=90)


class CachedCalibration(CachedAnswer):
    """The survey of all PubMed and the judges' thresholds, which take longest and change least."""

    refresh_age = timedelta(days=365)


class Exploration(Job):
    """`explain` when it has a concept `c`, and otherwise `discover`."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    question = models.JSONField()
    answer = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Exploration {self.pk}"
