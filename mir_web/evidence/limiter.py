"""One request rate for every worker: kept in Redis when there is one, and otherwise in a locked file."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from redis import Redis, RedisError

from literature.pubmed.sharing import MAX_PAUSE_SECONDS
from literature.sources import SourceUnavailableError

# The key lives for as long as nobody may send, on Redis's clock, so hosts need not agree on the time.
_TAKE = """
local left = redis.call('PTTL', KEYS[1])
if left > 0 then return left end
redis.call('SET', KEYS[1], '', 'PX', ARGV[1])
return 0
"""
_PAUSE = """
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], '', 'PX', ARGV[1]) end
"""
_KEY = "mir:pubmed:turn"


@contextmanager
def redis_needed() -> Iterator[None]:
    try:
        yield
    except RedisError:
        raise SourceUnavailableError(
            "Redis, which paces the requests to PubMed, cannot be reached."
        ) from None


class TurnLimiter(ABC):
    """A turn is taken at the moment of sending. Turns booked ahead bunch up when a worker wakes late."""

    def __init__(self, interval: float) -> None:
        self.interval = interval

    def wait(self) -> None:
        while (seconds := self._take()) > 0:
            time.sleep(seconds)

    @abstractmethod
    def _take(self) -> float:
        """Take the turn and return 0, or return the seconds until the next one."""

    @abstractmethod
    def pause(self, seconds: float) -> None: ...


class RedisLimiter(TurnLimiter):
    def __init__(self, redis: Redis, interval: float) -> None:
        super().__init__(interval)
        self._take_script = redis.register_script(_TAKE)
        self._pause_script = redis.register_script(_PAUSE)

    def _take(self) -> float:
        with redis_needed():
            return float(self._take_script([_KEY], [_milliseconds(self.interval)])) / 1000

    def pause(self, seconds: float) -> None:
        with redis_needed():
            self._pause_script([_KEY], [_milliseconds(seconds)])


class FileLimiter(TurnLimiter):
    """The file holds the time of the next turn."""

    def __init__(self, path: Path, interval: float) -> None:
        super().__init__(interval)
        self._path = path
        self._lock = FileLock(path.with_suffix(".lock"), poll_interval=0.002)

    def _take(self) -> float:
        with self._lock:
            if (left := self._left()) > 0:
                return left
            self._close_for(self.interval)
            return 0

    def pause(self, seconds: float) -> None:
        with self._lock:
            if seconds > self._left():
                self._close_for(seconds)

    def _left(self) -> float:
        self._path.touch()
        left = int.from_bytes(self._path.read_bytes()) / 1e9 - time.time()
        clock_was_set_back = left > MAX_PAUSE_SECONDS + self.interval
        return 0 if clock_was_set_back else left

    def _close_for(self, seconds: float) -> None:
        with self._path.open("r+b") as file:
            file.write(round((time.time() + seconds) * 1e9).to_bytes(8))


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))
