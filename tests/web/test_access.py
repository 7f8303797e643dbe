"""Every URL, as each kind of visitor. The rules are in `access/`."""

import shutil
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from mir_web.analyses.models import Analysis
from tests.web.access import PUBLIC

RULES = [
    rule
    for path in sorted(Path(__file__).with_name("access").glob("[a-z]*.py"))
    for rule in import_module(f"tests.web.access.{path.stem}").RULES
]


def routes(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, inner)
        else:
            yield f"{namespace}{pattern.name or pattern.pattern}", pattern.callback


def endpoint_methods(view):
    """An endpoint declares its methods. A page's view does not."""
    if not hasattr(view, "cls"):
        return set()
    declared = getattr(view, "actions", None) or dir(view.cls)
    return {"get", "post", "put", "patch", "delete"} & set(declared) & set(view.cls.http_method_names)


def test_every_url_and_every_method_of_an_endpoint_has_a_rule():
    views = dict(routes(get_resolver().url_patterns))
    assert set(views) == {rule.name for rule in RULES}
    methods = {(name, method) for name, view in views.items() for method in endpoint_methods(view)}
    assert methods - {(rule.name, rule.method) for rule in RULES} == set()


@dataclass
class World:
    owner: User
    researcher: User
    reviewer: User
    outsider: User
    analysis: Analysis

    @property
    def cohort(self):
        return self.analysis.cohort

    @property
    def rule(self):
        return self.analysis.rules.earliest("number")


def ask(client, method, url, data):
    if method == "get":
        return client.get(url)
    body = "json" if url.startswith("/api/") and "files" not in data else "multipart"
    return getattr(client, method)(url, data, format=body)


def fault(rule, visitor, reply, secret):
    status = reply.status_code
    turned_away = status == 401 or reply.get("Location", "").startswith(reverse("accounts:login") + "?next=")
    if visitor in rule.allowed:
        right = status == rule.status if rule.status else status < 400 and not turned_away
    else:
        right = {"anonymous": turned_away, "outsider": status == 404}.get(visitor, status in (403, 404))
    if not right:
        return f"status {status}"
    if visitor in ("anonymous", "outsider") and secret.encode() in reply.getvalue():
        return "the cohort's name is shown"
    return None


@pytest.fixture
def undone(analysis, settings, tmp_path):
    """A block after which the database and the stored files are as they were."""
    files = settings.MEDIA_ROOT / analysis.cohort.folder
    shutil.copytree(files, tmp_path / "files")

    @contextmanager
    def block():
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
        shutil.copytree(tmp_path / "files", files, dirs_exist_ok=True)

    return block


def test_each_url_opens_to_those_its_rule_names_and_to_nobody_else(
    owner, researcher, reviewer, outsider, analysis, undone
):
    clients = {visitor: APIClient(raise_request_exception=False) for visitor in sorted(PUBLIC)}
    for user in (owner, researcher, reviewer, outsider):
        clients[user.username].force_login(user)
    faults = []
    for rule in RULES:
        with undone():
            world = World(owner, researcher, reviewer, outsider, Analysis.objects.get(pk=analysis.pk))
            url = reverse(rule.name, args=rule.args(world), query=rule.query(world))
            for visitor, client in clients.items():
                cookies = deepcopy(client.cookies)
                with undone():
                    reply = ask(client, rule.method, url, rule.data(world))
                    if found := fault(rule, visitor, reply, analysis.cohort.name):
                        faults.append(f"{rule.method.upper()} {rule.name} as {visitor}: {found}")
                client.cookies = cookies
    assert not faults, "\n".join(faults)
