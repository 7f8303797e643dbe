"""Named locks across workers, which a holder's death frees."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from redis import Redis, RedisError
from redis.lock import Lock

from mir_web.evidence.limiter import redis_needed

# How long a killed worker's lock stands in Redis. A living holder renews it three times as often.
LEASE_SECONDS = 15
POLL_SECONDS = 0.05


class FileLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, name: str, *, wait: bool) -> Iterator[bool]:
        path = self._folder / name
        lock = FileLock(path)
        with suppress(Timeout):
            lock.acquire(blocking=wait, poll_interval=POLL_SECONDS)
        if not lock.is_locked:
            yield False
            return
        try:
            yield True
        finally:
            # There is a name for every search. Losing a race here costs one repeated request and no more.
            path.unlink(missing_ok=True)
            lock.release()


class RedisLocks:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    @contextmanager
    def hold(self, name: str, *, wait: bool) -> Iterator[bool]:
        lock = self._redis.lock(f"mir:pubmed:{name}", LEASE_SECONDS, POLL_SECONDS, thread_local=False)
        with redis_needed():
            taken = lock.acquire(blocking=wait)
        if not taken:
            yield False
            return
        released = threading.Event()
        threading.Thread(target=_renew, args=(lock, released), daemon=True).start()
        try:
            yield True
        finally:
            released.set()
            # A restarted Redis has forgotten the lock, and the work done under it is still good.
            with suppress(RedisError):
                lock.release()


def _renew(lock: Lock, released: threading.Event) -> None:
    while not released.wait(LEASE_SECONDS / 3):
        with suppress(RedisError):
            lock.reacquire()
