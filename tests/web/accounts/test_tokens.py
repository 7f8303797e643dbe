import pytest
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.urls import reverse
from rest_framework.test import APIClient

from mir_web.accounts.models import AuditEvent, Token
from mir_web.accounts.tokens import issue_token
from mir_web.commands import adduser, token
from tests.web.conftest import PASSWORD


def status_with(secret):
    return APIClient().get("/api/v1/cohorts/", headers={"Authorization": f"Token {secret}"}).status_code


def test_a_token_is_shown_once_stored_hashed_and_dead_once_revoked(client, owner):
    client.force_login(owner)
    page = client.post(reverse("accounts:tokens"), {"name": "nightly"})
    secret = page.context["secret"]
    assert secret in page.text
    assert "no-store" in page["Cache-Control"]
    assert secret not in client.get(reverse("accounts:tokens")).text
    assert secret[10:] not in str([*Token.objects.values(), *AuditEvent.objects.values()])
    assert status_with(secret) == 200
    assert Token.objects.get().last_used
    client.post(reverse("accounts:revoke", args=[Token.objects.get().pk]))
    assert status_with(secret) == 401


def test_the_stored_hash_is_no_token(owner):
    issue_token(user=owner)
    assert status_with(Token.objects.get().digest) == 401


@pytest.mark.parametrize("secret", ["", "two words", "é"])
def test_a_malformed_token_is_refused(db, secret):
    assert status_with(secret) == 401


def test_a_closed_accounts_token_is_refused(owner):
    secret = issue_token(user=owner)
    User.objects.update(is_active=False)
    assert status_with(secret) == 401


def test_the_commands_make_an_account_and_print_its_token_alone(db):
    assert CliRunner().invoke(adduser.command, ["ward"], input=PASSWORD + "\r\n").exit_code == 0
    assert User.objects.get(username="ward").check_password(PASSWORD)
    [secret] = CliRunner().invoke(token.command, ["ward"]).stdout.splitlines()
    assert status_with(secret) == 200
    assert "no account" in str(CliRunner().invoke(token.command, ["nobody"]).exception)
