"""Making accounts and setting their passwords."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from mir_web.accounts import audit
from mir_web.accounts.models import AuditEvent
from ontology.errors import MirError


class InvalidAccountError(MirError):
    """A name is taken or malformed, or a password is weak."""


class UnknownAccountError(MirError):
    """No account has this name."""


def find_account(username: str) -> User:
    user = User.objects.filter(username__iexact=User.normalize_username(username)).order_by("pk").first()
    if user is None:
        raise UnknownAccountError(f"There is no account named “{username}”.")
    return user


def create_account(*, username: str, password: str | None, by: User | None = None) -> User:
    """With no password, the account is closed until its holder follows `invitation_path`."""
    user = User(username=User.normalize_username(username))
    if User.objects.filter(username__iexact=user.username).exists():
        raise InvalidAccountError(f"There is already an account named “{username}”.")
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError:
        raise InvalidAccountError(
            "An account's name has up to 150 letters, digits and the signs @ . + - _, and no spaces."
        ) from None
    _save_with_password(user, password)
    audit.record(user=by, action="add_account", account=user.username)
    return user


def reset_password(*, user: User, password: str) -> None:
    """Set a new password, which ends the account's sessions and any lockout."""
    from axes.utils import reset

    _save_with_password(user, password)
    reset(username=user.username)
    audit.record(user=None, action="reset_password", account=user.username)


def _save_with_password(user: User, password: str | None) -> None:
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise InvalidAccountError(" ".join(error.messages)) from None
    user.set_password(password)
    user.save()


def invitation_path(*, user: User, by: User) -> str | None:
    """Where `user` chooses a first password. Only whoever added the account is told, and only until then."""
    added = AuditEvent.objects.filter(user=by, action="add_account", details__account=user.username)
    if user.has_usable_password() or not added.exists():
        return None
    number = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:invitation", args=[number, default_token_generator.make_token(user)])
