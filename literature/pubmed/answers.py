"""PubMed's answers through the cache, so that the installation asks each question once."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from functools import partial
from itertools import islice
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

    def shared(
        self, shelf: Shelf, keys: Collection[str], compute: Callable[[list[str]], Iterable[tuple[str, bytes]]]
    ) -> dict[str, bytes]:
        """The value under each key. Workers that lack the same ones share out their computing."""
        found = self._cache.load(shelf, keys)
        missing = dict.fromkeys(key for key in keys if key not in found)
        while missing:
            with ExitStack() as held:
                mine = self._claim(held, shelf, missing)
                found |= self._cache.load(shelf, mine)
                for key, value in compute([key for key in mine if key not in found]):
                    self._cache.store(shelf, {key: value})
                    found[key] = value
            for key in mine:
                del missing[key]
        return found

    def once(self, shelf: Shelf, key: str, compute: Callable[[], bytes]) -> bytes:
        return self.shared(shelf, [key], lambda keys: [(each, compute()) for each in keys])[key]

    def searches(self, asks: Mapping[str, Callable[[], Hits]]) -> dict[str, Hits]:
        def ask(keys: list[str]) -> Iterator[tuple[str, bytes]]:
            for position, hits in _at_once([asks[key] for key in keys]):
                yield keys[position], stored.pack_hits(hits)

        return {key: stored.unpack_hits(value) for key, value in self.shared(Shelf.SEARCH, asks, ask).items()}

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

    def _claim(self, held: ExitStack, shelf: Shelf, keys: Collection[str]) -> list[str]:
        """Lock a few keys that are free or, if none is, wait for the first."""
        free = (key for key in keys if held.enter_context(self._locks.hold(f"{shelf}-{key}", wait=False)))
        if mine := list(islice(free, 2 * IN_FLIGHT)):
            return mine
        first = next(iter(keys))
        held.enter_context(self._locks.hold(f"{shelf}-{first}", wait=True))
        return [first]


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
