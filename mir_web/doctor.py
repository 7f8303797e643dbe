"""The checks behind `mir doctor`. Each returns what it found, or raises a `MirError` that says what to do."""

import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from django.conf import settings
from django.db import connection
from redis import Redis, RedisError

from literature.pubmed.access import Access, contact_email
from literature.pubmed.client import Client
from literature.pubmed.queries import Search, concept_phrases
from mir_web.evidence.pubmed import REDIS_TIMEOUT_SECONDS, coordinators
from mir_web.evidence.sources import NoSourceError, default_source_name, open_source, usable_source_names
from mir_web.home import current_vocabulary, folder, home
from mir_web.jobs.presence import has_worker
from mir_web.startup import prepare_site
from ontology.errors import MirError
from ontology.vocabulary import bundled_vocabulary

# Room for a large upload, its snapshot and PubMed's cache.
ROOMY_BYTES = 2 * 10**9
# Obesity: any working PubMed has citations on it.
PROBE_CONCEPT = "D009765"

Status = Literal["ok", "warning", "failed", "skipped"]
Outcome = tuple[Status, str]


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Status
    detail: str


def run_checks() -> Iterator[Finding]:
    home()  # Nothing else can be checked without it.
    checks: dict[str, Callable[[], Outcome]] = {
        "home": _home,
        "database": _database,
        "broker": _broker,
        "mining worker": partial(_worker, "mining"),
        "literature worker": partial(_worker, "literature"),
        "vocabulary": _vocabulary,
        "library": _library,
        "pubmed": _pubmed,
        "default source": _default_source,
    }
    for name, check in checks.items():
        try:
            yield Finding(name, *check())
        except MirError as error:
            yield Finding(name, "failed", str(error))


def _home() -> Outcome:
    free = shutil.disk_usage(home()).free
    return "ok" if free >= ROOMY_BYTES else "warning", f"{home()}, with {free / 1e9:,.1f} GB free."


def _database() -> Outcome:
    prepare_site()
    version = ".".join(map(str, connection.get_database_version()))
    return "ok", f"{connection.display_name} {version}, fully migrated."


def _broker() -> Outcome:
    if not settings.REDIS_URL:
        return "ok", f"Files in {folder('broker')}. REDIS_URL is not set."
    try:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=REDIS_TIMEOUT_SECONDS) as redis:
            about = redis.info()
    except (RedisError, ValueError):
        return "failed", "Redis does not answer. Check that it runs, and check REDIS_URL."
    assert isinstance(about, dict)
    if about.get("maxmemory_policy", "noeviction") != "noeviction":
        return "warning", "Redis may drop keys. Set its maxmemory-policy to noeviction."
    return "ok", f"Redis {about['redis_version']}."


def _worker(queue: str) -> Outcome:
    if has_worker(queue):
        return "ok", "Running."
    return "warning", "None is running, so the site's jobs will wait. `mir serve` starts one."


def _vocabulary() -> Outcome:
    vocabulary = current_vocabulary()
    found = f"{vocabulary.release}, {len(vocabulary):,} headings."
    if vocabulary.fingerprint == bundled_vocabulary().fingerprint:
        return "ok", f"{found} `mir load_vocabulary` brings the full current release."
    return "ok", found


def _library() -> Outcome:
    if "library" not in usable_source_names():
        return "skipped", "Empty. `mir load_literature` and `mir mirror_pubmed` fill it."
    return "ok", f"{open_source('library').size:,} citations."


def _pubmed() -> Outcome:
    """A real search and fetch, past the cache."""
    if not contact_email():
        return "skipped", "NCBI_EMAIL is not set."
    access = Access.from_environment()
    client = Client(access, coordinators(access, settings.REDIS_URL)[0])
    started = time.monotonic()
    hits = client.search(Search((concept_phrases(bundled_vocabulary(), PROBE_CONCEPT),)), 1)
    if not client.fetch(hits.pmids):
        return "failed", "It answers, but gave no citation on obesity. Check NCBI_BASE_URL."
    key = "with" if access.api_key else "without"
    return "ok", (
        f"Found {hits.count:,} citations on obesity and read one in {time.monotonic() - started:.1f} s. "
        f"The limit is {access.rate:g} requests a second, {key} an API key."
    )


def _default_source() -> Outcome:
    try:
        return "ok", default_source_name()
    except NoSourceError as error:
        return "warning", str(error)
