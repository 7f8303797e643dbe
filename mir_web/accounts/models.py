"""API tokens and the audit trail."""

from django.conf import settings
from django.db import models


class Token(models.Model):
    """An API token. Only its hash is kept, so a copy of the database opens nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    # The token's first characters, by which its holder tells it from the others.
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.prefix


class AuditEvent(models.Model):
    """Who did what to which cohort. It outlives both, so it keeps their names."""

    time = models.DateTimeField(auto_now_add=True)
    # Null for a command run on the server.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    username = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=32)
    cohort_number = models.BigIntegerField(null=True, db_index=True)
    cohort_name = models.CharField(max_length=200, blank=True)
    cohort_owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    details = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.action} at {self.time:%Y-%m-%d %H:%M}"

    @property
    def described(self) -> str:
        return "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in self.details.items())
