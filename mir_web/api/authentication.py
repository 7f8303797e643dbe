"""`Authorization: Token ...`, checked against the stored hashes."""

from django.contrib.auth.models import User
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from mir_web.accounts.models import Token
from mir_web.accounts.tokens import use_token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = use_token(key)
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown, or has been revoked.")
        return token.user, token


def user_of(request: Request) -> User:
    """The account behind a request that has passed authentication."""
    if not isinstance(request.user, User):
        raise exceptions.NotAuthenticated
    return request.user
