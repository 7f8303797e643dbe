"""An analysis, its rules, the items they speak of, and the evidence behind their verdicts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from mir_web.cohorts.models import Cohort
from mir_web.jobs.models import Job, Status
from ontology.items import Item, Kind, System

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User


class Verdict(models.TextChoices):
    OBVIOUS = "obvious"
    PROBABLE = "probable"
    SPURIOUS = "spurious"
    UNDETERMINED = "undetermined"
    PENDING = "pending"


FLAGGED = (Verdict.PROBABLE, Verdict.UNDETERMINED)


class DataCheck(models.TextChoices):
    HOLDS = "holds"
    ADDS_NOTHING = "adds_nothing", "Adds nothing"
    TOO_FEW = "too_few", "Too few"
    CONFOUNDED = "confounded"
    CHANCE = "chance"


class Tier(models.IntegerChoices):
    """The parts of the flagged queue, in order."""

    MAIN = 0
    EXPLORATORY = 1
    CONVENTION = 2, "Likely coding convention"


class AnalysisQuerySet(models.QuerySet["Analysis"]):
    def visible_to(self, user: User | AnonymousUser) -> AnalysisQuerySet:
        return self.filter(cohort__in=Cohort.objects.visible_to(user))


class Analysis(Job):
    """One search of a cohort, with all that is needed to trace and repeat its verdicts."""

    class Kinds(models.TextChoices):
        RULES = "rules"
        RISK = "risk"

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="analyses")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="analyses")
    name = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=8, choices=Kinds, default=Kinds.RULES)
    blinded = models.BooleanField(default=False)

    # Flag names to values: `Selection`, `MiningOptions` (or the kind's own) and `JudgingOptions`.
    selection = models.JSONField(default=dict)
    mining = models.JSONField(default=dict)
    judging = models.JSONField(default=dict)

    mined = models.BooleanField(default=False)
    visit_count = models.PositiveIntegerField(default=0)
    patient_count = models.PositiveIntegerField(default=0)
    rule_count = models.PositiveIntegerField(default=0)
    # Results that speak of the whole search, by the analysis's kind.
    summary = models.JSONField(default=dict)

    source = models.CharField(max_length=16)
    source_size = models.BigIntegerField(null=True)
    vocabulary_release = models.CharField(max_length=100, blank=True)
    calibration = models.JSONField(null=True)
    judging_started = models.DateTimeField(null=True)

    objects = AnalysisQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name or f"Analysis {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("risks:detail" if self.kind == self.Kinds.RISK else "browse:analysis", args=[self.pk])

    @property
    def found_nothing(self) -> bool:
        return self.status == Status.DONE and not self.mined

    @property
    def method(self) -> str:
        return str(self.judging["method"])


class AnalysisItem(models.Model):
    """An item that some rule of the analysis holds, at the level at which it was mined."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="items")
    key = models.TextField()
    system = models.CharField(max_length=16)
    code = models.TextField()
    label = models.TextField(blank=True)
    kind = models.CharField(max_length=16)
    visits = models.PositiveIntegerField()
    patients = models.PositiveIntegerField()
    concepts = models.JSONField(default=list)
    # Its code, name, and concepts' ids and names, folded for searching.
    words = models.TextField()

    def __str__(self) -> str:
        return f"item {self.pk} of analysis {self.analysis_id}"

    @property
    def name(self) -> str:
        return self.label or self.key

    def as_item(self) -> Item:
        return Item(self.key, System(self.system), self.code, self.label, Kind(self.kind))


SEARCHED = (
    *("verdict", "reason", "data_check", "tier", "small_cell", "card"),
    *("patients", "count", "confidence", "lift", "adjusted_or"),
    "id",  # PostgreSQL would otherwise visit the row for it
)


class Rule(models.Model):
    """A mined rule and its verdict. Show it to an account only through that account's `Viewer`."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="rules", db_index=False)
    # Its place from 0 by tier and then by strength: the order of judging, of lists and of the queue.
    number = models.PositiveIntegerField()
    antecedent = models.JSONField()
    consequent = models.JSONField()
    antecedent_names = models.JSONField()
    consequent_names = models.JSONField()
    items = models.ManyToManyField(AnalysisItem, through="RuleItem", related_name="rules")

    count = models.PositiveIntegerField()
    patients = models.PositiveIntegerField()
    antecedent_count = models.PositiveIntegerField()
    consequent_count = models.PositiveIntegerField()
    support = models.FloatField()
    confidence = models.FloatField()
    lift = models.FloatField()
    leverage = models.FloatField(null=True)
    conviction = models.FloatField(null=True)
    odds_ratio = models.FloatField(null=True)
    # Its figures would give a small count away.
    small_cell = models.BooleanField()

    data_check = models.CharField(max_length=12, choices=DataCheck)
    confounder = models.CharField(max_length=12, blank=True)
    reversed = models.BooleanField(default=False)
    # The odds ratios are those of this item, given the rule's others.
    weakest_item = models.TextField(blank=True)
    p_value = models.FloatField(null=True)
    crude_or = models.FloatField(null=True)
    crude_or_low = models.FloatField(null=True)
    crude_or_high = models.FloatField(null=True)
    age_sex_or = models.FloatField(null=True)
    age_sex_or_low = models.FloatField(null=True)
    age_sex_or_high = models.FloatField(null=True)
    adjusted_or = models.FloatField(null=True)
    adjusted_or_low = models.FloatField(null=True)
    adjusted_or_high = models.FloatField(null=True)
    # The rule to which this one adds nothing, and whose verdict it takes. It may have no row.
    shorter_antecedent = models.JSONField(null=True)
    shorter = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="longer")
    # How MeSH relates the concepts of a rule between two items, or `new`.
    kinship = models.CharField(max_length=8, blank=True)
    # Figures that only some analyses have, such as which side is recorded first, or relative risk.
    details = models.JSONField(default=dict)

    verdict = models.CharField(max_length=12, choices=Verdict, default=Verdict.PENDING)
    reason = models.CharField(max_length=16, blank=True)
    why = models.TextField(blank=True)
    score = models.FloatField(null=True)
    evidence_keys = models.JSONField(default=list)
    # The latest verdict of each method that has judged it.
    verdicts = models.JSONField(default=dict)

    tier = models.PositiveSmallIntegerField(choices=Tier)
    # Shared by the rules on one set of ICD categories. The first flagged one leads the card in the queue.
    # It is a hash, so it also gives a blinded queue a fixed order that tells nothing.
    card = models.BigIntegerField()
    leads_card = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "number"], name="one_rule_per_number")]
        indexes = [
            models.Index(fields=["analysis", "verdict", "number", "patients"]),
            # A rule's row is wide, so lists are filtered and sorted within this index.
            models.Index(fields=["analysis", "number", *SEARCHED], name="searched"),
            models.Index(fields=["analysis", "card", "number", "patients"]),
            models.Index(
                fields=["analysis", "number", "card", "patients"],
                condition=models.Q(leads_card=True),
                name="queue",
            ),
        ]

    def __str__(self) -> str:
        return f"rule {self.number} of analysis {self.analysis_id}"

    def get_absolute_url(self) -> str:
        return reverse("browse:rule", args=[self.pk])

    @property
    def claim(self) -> tuple[list[str], list[str], str]:
        """The sides and data check that decide its verdict."""
        if self.shorter_antecedent:
            return self.shorter_antecedent, self.consequent, DataCheck.HOLDS.value
        return self.antecedent, self.consequent, self.data_check

    def evidence(self) -> list[dict[str, Any]]:
        """One for each link of `claim`, antecedent-major; one in all for the thesis's methods."""
        stored = Evidence.objects.filter(analysis=self.analysis_id, key__in=self.evidence_keys)
        found = dict(stored.values_list("key", "data"))
        return [found[key] for key in self.evidence_keys if key in found]


class RuleItem(models.Model):
    rule = models.ForeignKey(Rule, models.CASCADE)
    item = models.ForeignKey(AnalysisItem, models.CASCADE, db_index=False)
    in_antecedent = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["item", "in_antecedent", "rule"])]

    def __str__(self) -> str:
        return f"item {self.item_id} of rule {self.rule_id}"


class Evidence(models.Model):
    """What the literature said of one link, kept once for all the rules that hold it."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="evidence", db_index=False)
    # A digest of the judge's key, which has no bound on its length.
    key = models.CharField(max_length=32)
    data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "key"], name="one_evidence_per_key")]

    def __str__(self) -> str:
        return f"evidence {self.key} of analysis {self.analysis_id}"
