"""The rules that a curator writes, for searching and for indexing."""

from django.conf import settings
from django.db import models

from literature.expansion import RuleKind, TermRule
from literature.terms import IndexTerm

CURATED_KINDS = [(RuleKind.ADD.value, "Add"), (RuleKind.REPLACE.value, "Replace")]


class CuratedRule(models.Model):
    """It belongs to one account, and applies to all of that account's expansions and checks."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="curated_rules")
    kind = models.CharField(max_length=8, choices=CURATED_KINDS)
    # Codes of index terms: `D001064/surgery`.
    antecedent = models.JSONField()
    consequent = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"curated rule {self.pk}"

    def as_rule(self) -> TermRule:
        left, right = (tuple(map(IndexTerm.from_code, side)) for side in (self.antecedent, self.consequent))
        return TermRule(RuleKind(self.kind), left, right, number=self.pk)
