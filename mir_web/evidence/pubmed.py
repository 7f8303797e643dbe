"""Puts the `pubmed` source together from the environment, the database and Redis."""

import os
from functools import lru_cache

from django.apps import apps
from django.conf import settings
from redis import Redis

from literature.pubmed.access import Access
from literature.pubmed.answers import Answers
from literature.pubmed.client import Client
from literature.pubmed.sharing import Limiter, Locks
from literature.pubmed.source import PubmedSource
from mir_web.evidence.limiter import FileLimiter, RedisLimiter
from mir_web.evidence.locks import FileLocks, RedisLocks
from mir_web.home import current_vocabulary, folder
from mir_web.startup import prepare_site

REDIS_TIMEOUT_SECONDS = 5


def open_pubmed() -> PubmedSource:
    return PubmedSource(shared_answers(), current_vocabulary())


def shared_answers() -> Answers:
    access = Access.from_environment()
    if not apps.ready:
        prepare_site()
    return _answers(access, settings.REDIS_URL, os.getpid())


def coordinators(access: Access, redis_url: str) -> tuple[Limiter, Locks]:
    if redis_url:
        redis = Redis.from_url(
            redis_url, socket_timeout=REDIS_TIMEOUT_SECONDS, socket_connect_timeout=REDIS_TIMEOUT_SECONDS
        )
        return RedisLimiter(redis, access.interval), RedisLocks(redis)
    return FileLimiter(folder("locks") / "pubmed-turn", access.interval), FileLocks(folder("locks"))


@lru_cache(maxsize=1)
def _answers(access: Access, redis_url: str, _process: int) -> Answers:
    """Kept for the process, so that its connections stay open between steps."""
    from mir_web.evidence.cache import DatabaseCache

    cache = DatabaseCache()
    cache.drop_stale()
    limiter, locks = coordinators(access, redis_url)
    return Answers(Client(access, limiter), cache, locks)
