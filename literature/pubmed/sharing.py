"""What all the processes of one installation must share to use PubMed frugally."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import Protocol

# A longer Retry-After is cut to this, since the job around the request has its own retries.
MAX_PAUSE_SECONDS = 30


class Shelf(StrEnum):
    """The kinds of answer that are cached, each with its own refresh age."""

    SEARCH = "search"
    PROFILE = "profile"
    CITATION = "citation"
    CALIBRATION = "calibration"


class Cache(Protocol):
    def load(self, shelf: Shelf, keys: Collection[str]) -> dict[str, bytes]:
        """The values held for any of the keys, less those that are due for a refresh."""

    def store(self, shelf: Shelf, values: Mapping[str, bytes]) -> None:
        """Keep the values, in place of any older ones."""


class Limiter(Protocol):
    """One for all workers. It is called from several threads."""

    def wait(self) -> None:
        """Return when one request may be sent."""

    def pause(self, seconds: float) -> None:
        """Let nobody send for this long."""


class Locks(Protocol):
    """Keeps two workers from fetching the same answer. A holder's death frees its locks."""

    def hold(self, name: str, *, wait: bool) -> AbstractContextManager[bool]:
        """Gives whether the lock was taken, which with `wait` it always is."""
