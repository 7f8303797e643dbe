"""Issuing, checking and revoking API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from mir_web.accounts import audit
from mir_web.accounts.models import Token

# Lets secret scanners, and people, recognise a token that has strayed.
MARK = "mir_"
# Noting every use would turn each read of the API into a write.
LAST_USED_PRECISION = timedelta(hours=1)


def _digest(secret: str) -> str:
    # A token is 256 random bits, so it needs neither a salt nor a slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(*, user: User, name: str = "") -> str:
    """Make a token and return its secret, which cannot be had again."""
    secret = MARK + secrets.token_hex(32)
    token = Token.objects.create(user=user, name=name, prefix=secret[:10], digest=_digest(secret))
    audit.record(user=user, action="issue_token", token=token.prefix)
    return secret


def revoke_token(*, token: Token) -> None:
    token.delete()
    audit.record(user=token.user, action="revoke_token", token=token.prefix)


def use_token(secret: str) -> Token | None:
    """The token with this secret, if it stands and its account is active."""
    token = Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    now = timezone.now()
    if token and (token.last_used is None or now - token.last_used > LAST_USED_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used=now)
    return token
