"""PubMed's answers through the cache, so that the installation asks each question once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from literature.citations import Citation
from literature.pubmed import stored
from literature.pubmed.client import Client, Hits
from literature.pubmed.sharing import Cache, Locks, Shelf
from literature.sources import SourceUnavailableError

T = TypeVar("T")

# A reply takes several times the interval between requests, so one at a time would leave the rate unused.
IN_FLIGHT = 4
# Four requests for a concept's thousand citations, each small enough to be cheap to repeat.
FETCH_BATCH = 250


class Answers:
    """Only requests run on other threads. The cache and the locks are used on the caller's."""

    def __init__(self, client: Client, cache: Cache, locks: Locks) -> None:
        self.client = client
        self._cache = cache
        self._locks = locks

    def once(self, shelf: Shelf, key: str, compute: Callable[[], bytes]) -> bytes:
        """The cached value, or else the one that the first worker to ask computes while the others wait."""
        if found := self._cache.load(shelf, [key]):
            return found[key]
        with self._locks.hold(f"{shelf}-{key}", wait=True):
            if found := self._cache.load(shelf, [key]):
                return found[key]
            value = compute()
            self._cache.store(shelf, {key: value})
            return value

    def searches(self, asks: Mapping[str, Callable[[], Hits]]) -> dict[str, Hits]:
        """The hits under each key. Workers that want the same searches share them out."""
        found = self._cache.load(Shelf.SEARCH, asks)
        missing = dict.fromkeys(key for key in asks if key not in found)
        while missing:
            with ExitStack() as held:
                mine = self._claim(held, list(missing))
                found |= self._cache.load(Shelf.SEARCH, mine)
                unanswered = [key for key in mine if key not in found]
                for position, hits in _at_once([asks[key] for key in unanswered]):
                    key = unanswered[position]
                    found[key] = stored.pack_hits(hits)
                    self._cache.store(Shelf.SEARCH, {key: found[key]})
            for key in mine:
                del missing[key]
        return {key: stored.unpack_hits(value) for key, value in found.items()}

    def citations(self, pmids: Sequence[int], batch: int = FETCH_BATCH) -> list[Citation]:
        """Those that PubMed has, in order."""
        cached = self._cache.load(Shelf.CITATION, list(map(stored.citation_key, pmids)))
        found = {c.pmid: c for c in map(stored.unpack_citation, cached.values()) if c}
        missing = [pmid for pmid in dict.fromkeys(pmids) if stored.citation_key(pmid) not in cached]
        batches = [missing[start : start + batch] for start in range(0, len(missing), batch)]
        for position, fetched in _at_once([partial(self.client.fetch, each) for each in batches]):
            values = {stored.citation_key(p): stored.pack_citation(fetched.get(p)) for p in batches[position]}
            self._cache.store(Shelf.CITATION, values)
            found.update(fetched.items())
        return [found[pmid] for pmid in pmids if pmid in found]

    def _claim(self, held: ExitStack, keys: Sequence[str]) -> list[str]:
        """Lock a few keys that are free or, if none is, wait for the first."""
        mine = []
        for key in keys:
            if held.enter_context(self._locks.hold(f"{Shelf.SEARCH}-{key}", wait=False)):
                mine.append(key)
                if len(mine) == 2 * IN_FLIGHT:
                    break
        if not mine:
            held.enter_context(self._locks.hold(f"{Shelf.SEARCH}-{keys[0]}", wait=True))
        return mine or [keys[0]]


def _at_once(calls: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    """Each call's position and result, as it arrives. After a failure, what is in flight is still given."""
    failure = None
    pool = ThreadPoolExecutor(IN_FLIGHT)
    try:
        futures = {pool.submit(call): position for position, call in enumerate(calls)}
        for future in as_completed(futures):
            if future.cancelled():
                continue
            try:
                yield futures[future], future.result()
            except SourceUnavailableError as error:
                failure = error
                for other in futures:
                    other.cancel()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failure:
        raise failure
