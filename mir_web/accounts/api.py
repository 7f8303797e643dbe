"""Endpoints for an account's tokens and audit trail."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets

from mir_web.accounts import audit
from mir_web.accounts.models import AuditEvent, Token
from mir_web.accounts.tokens import revoke_token
from mir_web.api.authentication import user_of


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "prefix", "created", "last_used"]


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    username = serializers.CharField(help_text="Empty for what was done on the server itself.")
    cohort = serializers.IntegerField(source="cohort_number", allow_null=True)
    details = serializers.DictField()

    class Meta:
        model = AuditEvent
        fields = ["id", "time", "username", "action", "cohort", "cohort_name", "details"]


@extend_schema_view(destroy=extend_schema(description="Revoke a token."))
class Tokens(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Token]):
    """Your tokens. None is issued here, or a stolen token could outlive its own revocation."""

    queryset = Token.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user=user_of(self.request)).order_by("-pk")

    def perform_destroy(self, instance: Token) -> None:
        revoke_token(token=instance)


class AuditTrail(mixins.ListModelMixin, viewsets.GenericViewSet[AuditEvent]):
    """What you did, and what anyone did to your cohorts, newest first."""

    queryset = AuditEvent.objects.none()
    serializer_class = AuditEventSerializer

    def get_queryset(self) -> QuerySet[AuditEvent]:
        return audit.events_for(user_of(self.request))
