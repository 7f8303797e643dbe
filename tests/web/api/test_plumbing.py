"""What all endpoints share: pages, errors, throttling and the schema."""

import io
import random

import pytest
from django.contrib.staticfiles import finders
from django.core.cache import cache
from django.core.management import call_command
from django.db.models import F
from lxml import html
from rest_framework.request import Request
from rest_framework.test import APIRequestFactory

from mir_web.accounts.models import AuditEvent
from mir_web.api.pagination import CursorPagination
from mir_web.api.throttling import AccountThrottle


def one_page(rows, url):
    pages = CursorPagination()
    page = pages.paginate_queryset(rows, Request(APIRequestFactory().get(url)))
    return page, pages.get_paginated_response([]).data["next"]


@pytest.fixture
def events(db):
    draw = random.Random(1)
    return AuditEvent.objects.bulk_create(
        AuditEvent(action=draw.choice("abc"), cohort_number=draw.choice([None, 1, 2, 3])) for _ in range(60)
    )


@pytest.mark.parametrize(
    ("order", "key"),
    [
        ([], lambda e: e.pk),
        (["-pk"], lambda e: -e.pk),
        (["cohort_number"], lambda e: (e.cohort_number or 9, e.pk)),
        (["action", "-cohort_number"], lambda e: (e.action, -(e.cohort_number or 0), e.pk)),
        ([F("cohort_number").desc(), "-id"], lambda e: (-(e.cohort_number or 0), -e.pk)),
    ],
)
def test_pages_give_each_row_once_and_in_order_through_ties_and_nulls(events, order, key):
    seen, url = [], "/?page_size=7"
    while url:
        page, url = one_page(AuditEvent.objects.order_by(*order), url)
        seen += page
    assert seen == sorted(events, key=key)


def test_a_list_goes_on_when_the_last_row_seen_has_left_it(events):
    rows = AuditEvent.objects.filter(username="").order_by("action")
    first, url = one_page(rows, "/?page_size=40")
    AuditEvent.objects.filter(pk=first[-1].pk).update(username="changed")
    assert first + one_page(rows, url)[0] == sorted(events, key=lambda e: (e.action, e.pk))


@pytest.mark.parametrize(
    ("method", "url", "body", "status", "code", "fields"),
    [
        ("get", "cohorts/?cursor=7", "", 400, "invalid", {"cursor"}),
        ("get", "cohorts/?page_size=1001", "", 400, "invalid", {"page_size"}),
        ("get", f"cohorts/{10**30}/", "", 404, "not_found", set()),
        ("get", "nothing/", "", 404, "not_found", set()),
        ("post", "cohorts", "{}", 404, "not_found", set()),
        ("put", "cohorts/", "{}", 405, "method_not_allowed", set()),
        ("post", "cohorts/", "{}", 415, "unsupported_media_type", set()),
        ("post", "analyses/", "{", 400, "parse_error", set()),
        ("post", "analyses/", '{"name": "\\u0000"}', 400, "parse_error", set()),
        pytest.param("post", "analyses/", "[" * 100_000, 400, "parse_error", set(), id="deep"),
        pytest.param("post", "analyses/", f'"{"x" * 3_000_000}"', 400, "parse_error", set(), id="large"),
    ],
)
def test_every_error_has_one_shape(api, owner, method, url, body, status, code, fields):
    reply = api(owner).generic(method.upper(), f"/api/v1/{url}", body, "application/json")
    error = reply.json()
    assert set(error) == {"code", "detail", "fields"}
    assert (reply.status_code, error["code"], set(error["fields"])) == (status, code, fields)


def test_an_account_past_its_rate_is_told_how_long_to_wait(api, owner, outsider, monkeypatch):
    cache.clear()
    monkeypatch.setattr(AccountThrottle, "THROTTLE_RATES", {"account": "3/day"})
    replies = [api(owner).get("/api/v1/cohorts/") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert replies[-1].json()["code"] == "throttled"
    assert 0 < int(replies[-1]["Retry-After"]) <= 86_400
    assert api(outsider).get("/api/v1/cohorts/").status_code == 200


def test_the_api_answers_while_redis_is_down(api, owner, redis_server, settings):
    backend = "django.core.cache.backends.redis.RedisCache"
    settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": redis_server.url}}
    assert api(owner).get("/api/v1/cohorts/").status_code == 200
    redis_server.stop()
    assert api(owner).get("/api/v1/cohorts/").status_code == 200


def test_the_schema_is_valid_and_has_no_warnings(db):
    schema = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=schema)
    assert "/api/v1/cohorts/" in schema.getvalue()


def test_the_browsable_page_loads_only_files_that_mir_serves(client, owner):
    client.force_login(owner)
    page = html.fromstring(client.get("/api/docs/").text)
    assets = page.xpath("//script/@src | //link/@href")
    assert any("swagger-ui-bundle" in asset for asset in assets)
    assert all(finders.find(asset.removeprefix("/static/")) for asset in assets)
    assert not page.xpath("//script[not(@src)] | //style")
