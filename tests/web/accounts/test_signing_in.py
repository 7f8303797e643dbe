from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth import get_user
from django.db.models import F
from django.test import Client
from django.urls import reverse

from mir_web.accounts.actions import InvalidAccountError, create_account, reset_password
from tests.web.conftest import PASSWORD

NEW_PASSWORD = "a longer staple"


def sign_in(client, name="owner", password=PASSWORD, **extra):
    return client.post(reverse("accounts:login"), {"username": name, "password": password}, **extra)


def lock_out(client):
    for attempt in range(5):
        sign_in(client, password="wrong", REMOTE_ADDR=f"127.0.0.{attempt + 1}")


def test_signing_in_and_out(client, owner):
    assert sign_in(client).status_code == 302
    assert get_user(client) == owner
    client.post(reverse("accounts:logout"))
    assert get_user(client).is_anonymous


def test_the_page_says_how_to_make_the_first_account(client, db):
    assert "mir adduser" in client.get(reverse("accounts:login")).text
    create_account(username="first", password=PASSWORD)
    assert "mir adduser" not in client.get(reverse("accounts:login")).text


def test_five_wrong_passwords_from_any_addresses_pause_that_account_alone(client, owner, outsider):
    lock_out(client)
    refusal = sign_in(client)
    assert refusal.status_code == 429
    assert "Too many attempts" in refusal.text
    assert get_user(client).is_anonymous
    assert sign_in(client, "outsider").status_code == 302


@pytest.mark.parametrize("spelling", [" owner ", "\uff4fwner"])
def test_another_spelling_of_the_name_does_not_get_round_the_pause(client, owner, spelling):
    lock_out(client)
    sign_in(client, spelling)
    assert get_user(client).is_anonymous


def test_the_pause_ends_by_itself(client, owner):
    lock_out(client)
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in(client).status_code == 302


def test_a_new_password_from_the_server_ends_the_pause(client, owner):
    lock_out(client)
    reset_password(user=owner, password=NEW_PASSWORD)
    assert sign_in(client, password=NEW_PASSWORD).status_code == 302


def test_a_wrong_password_is_not_recorded(client, owner):
    sign_in(client, password="nearly-right")
    assert "nearly-right" not in str(AccessAttempt.objects.values().get())


@pytest.mark.parametrize("name", ["", "a\x00b", "x" * 400])
def test_a_malformed_name_is_refused_plainly(client, owner, name):
    assert sign_in(client, name).status_code == 200


def test_changing_the_password_ends_other_sessions(client, owner):
    other = Client()
    sign_in(client), sign_in(other)
    fields = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert client.post(reverse("accounts:password"), fields).status_code == 302
    assert get_user(client) == owner
    assert get_user(other).is_anonymous


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("OWNER", PASSWORD, "already"), ("two words", PASSWORD, "no spaces"), ("new", "short", "too short")],
)
def test_a_taken_or_malformed_name_or_a_weak_password_makes_no_account(owner, name, password, cause):
    with pytest.raises(InvalidAccountError, match=cause):
        create_account(username=name, password=password)
    assert type(owner).objects.count() == 1
