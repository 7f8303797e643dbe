"""Answers a judge's questions from indexed parts."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from literature.citations import Citation
from literature.hierarchy import hierarchy_of
from literature.library.manifest import replace_file
from literature.library.parts import UNDATED, Part, key_of
from literature.library.texts import read_texts
from literature.mentions import Indices, Mentions, bitmap_of, offsets_of, take_rows
from literature.sources import CITED_PER_EDGE, Joint, Query, SourceUnavailableError
from ontology.vocabulary import Vocabulary

# A profile hardly changes past this many citations, and its cost stays flat as the library grows.
PROFILE_CITATIONS = 5_000
SURVEY_CITATIONS = 200_000
_CACHED_CONCEPTS = 4096


@dataclass(eq=False)
class Library:
    """A `Source`. Rows are numbered through all parts, and `scope` holds those that count."""

    name: str
    parts: Sequence[Part]
    scope: BitMap
    vocabulary: Vocabulary
    folder: Path | None = None
    generation: str = ""
    year: int | None = None

    def __post_init__(self) -> None:
        self._starts = [0, *accumulate(map(len, self.parts))]
        self._remembered: dict[str, dict[str, Any]] = {}
        self._rows_on = lru_cache(_CACHED_CONCEPTS)(self._search)
        self._earlier = lru_cache(4)(self._narrow)

    @classmethod
    def of(
        cls,
        name: str,
        parts: Sequence[Part],
        dead: Sequence[BitMap],
        vocabulary: Vocabulary,
        *,
        folder: Path | None = None,
        generation: str = "",
    ) -> Self:
        scope = BitMap()
        for part, gone, start in zip(parts, dead, accumulate(map(len, parts), initial=0), strict=False):
            scope |= gone.flip(0, len(part)).shift(start)
        return cls(name, parts, scope, vocabulary, folder, generation)

    @property
    def has_text(self) -> bool:
        return self.folder is not None

    @property
    def metered(self) -> bool:
        return False

    @cached_property
    def size(self) -> int:
        return len(self.scope)

    def before(self, year: int) -> "Library":
        return self._earlier(min(year, self.year or year))

    def counts(self, concepts: Sequence[str]) -> list[int]:
        return [len(self._rows_on(concept)) for concept in concepts]

    def joints(self, queries: Sequence[Query]) -> list[Joint]:
        return [self._joint(query) for query in queries]

    def read_ahead(self, concepts: Sequence[str]) -> None:
        """Everything is on disk already."""

    def mentions(self, concept: str) -> Mentions:
        return self._mentions(_spread(self._rows_on(concept), PROFILE_CITATIONS))

    def survey(self) -> Mentions:
        return self._survey

    def frequencies(self) -> NDArray[np.float64]:
        return self._frequencies

    def abstracts(self, query: Query, limit: int) -> list[Citation]:
        addresses = self._addresses(_spread(self._matching(query), limit))
        return self._read(sorted(addresses))

    def citations(self, ids: Sequence[str]) -> list[Citation]:
        rows = [row for citation_id in ids for row in self._rows_with_id(citation_id)]
        if not self.has_text:
            return [self._without_text(row) for row in rows]
        return self._read(self._addresses(np.array(rows, np.int64)))

    def remember(self, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        if key not in self._remembered:
            self._remembered[key] = self._stored(key, compute) if self.folder else compute()
        return self._remembered[key]

    def _stored(self, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        assert self.folder
        digest = hashlib.sha256(f"{key} {self.year}".encode()).hexdigest()[:16]
        path = self.folder / f"{self.generation}-{digest}.memo"
        with suppress(OSError, ValueError):
            return dict(json.loads(path.read_bytes()))
        value = compute()
        with suppress(OSError):  # A read-only library works, and computes once per process.
            replace_file(path, json.dumps(value).encode())
        return value

    def _narrow(self, year: int) -> "Library":
        dated = [
            np.flatnonzero((part.years != UNDATED) & (part.years < year)) + start
            for part, start in self._placed()
        ]
        return replace(self, scope=self.scope & bitmap_of(np.concatenate(dated)), year=year)

    def _placed(self) -> Iterator[tuple[Part, int]]:
        return zip(self.parts, self._starts, strict=False)

    def _search(self, concept: str) -> BitMap:
        headings = hierarchy_of(self.vocabulary).subtree(concept)
        found = [
            take_rows(part.posting_offsets, part.postings, headings)[1] + start
            for part, start in self._placed()
        ]
        return bitmap_of(np.concatenate(found)) & self.scope

    def _rows_on_any(self, concepts: Sequence[str]) -> BitMap:
        if len(concepts) == 1:
            return self._rows_on(concepts[0])
        return BitMap().union(*map(self._rows_on, concepts))

    def _matching(self, query: Query) -> BitMap:
        return BitMap.intersection(*map(self._rows_on_any, query))

    def _joint(self, query: Query) -> Joint:
        rows = self._matching(query)
        count = len(rows)
        newest = range(count - 1, max(count - CITED_PER_EDGE, 0) - 1, -1)
        return Joint(count, tuple(self.id_of(rows[position]) for position in newest))

    def _locate(self, row: int) -> tuple[Part, int]:
        number = bisect_right(self._starts, row) - 1
        return self.parts[number], row - self._starts[number]

    def id_of(self, row: int) -> str:
        part, local = self._locate(row)
        return part.id_of(local)

    def _split(self, rows: Indices) -> Iterator[tuple[Part, Indices]]:
        """Ascending rows, part by part, in each part's own numbers."""
        pieces = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        return ((part, piece - start) for (part, start), piece in zip(self._placed(), pieces, strict=True))

    def _mentions(self, rows: Indices) -> Mentions:
        taken = [take_rows(part.offsets, part.concepts, local) for part, local in self._split(rows)]
        lengths = np.concatenate([np.diff(offsets) for offsets, _ in taken])
        return Mentions(_Ids(self, rows), offsets_of(lengths), np.concatenate([found for _, found in taken]))

    @cached_property
    def _survey(self) -> Mentions:
        return self._mentions(_spread(self.scope, SURVEY_CITATIONS))

    @cached_property
    def _frequencies(self) -> NDArray[np.float64]:
        """Counts whichever is less work: the rows in scope, or those to take away from the totals."""
        width = len(self.vocabulary.ids)
        totals = np.zeros(width)
        for part, start in self._placed():
            whole = BitMap(range(start, start + len(part)))
            rows, sign = whole & self.scope, 1
            if 2 * len(rows) > len(part):
                rows, sign = whole - self.scope, -1
                totals += np.diff(part.posting_offsets)
            _, concepts = take_rows(
                part.offsets, part.concepts, np.asarray(rows.to_array(), np.int64) - start
            )
            totals += sign * np.bincount(concepts, minlength=width)
        return totals

    def _rows_with_id(self, citation_id: str) -> list[int]:
        key = np.array([key_of(citation_id)])
        rows = (start + row for part, start in self._placed() for row in part.find(key).tolist())
        return [row for row in rows if row in self.scope]

    def _without_text(self, row: int) -> Citation:
        part, local = self._locate(row)
        return Citation(part.id_of(local), part.keys.item(local), part.years.item(local) or None)

    def _addresses(self, rows: Indices) -> list[tuple[int, int]]:
        located = map(self._locate, rows.tolist())
        return [(part.text_files.item(local), part.text_places.item(local)) for part, local in located]

    def _read(self, addresses: Sequence[tuple[int, int]]) -> list[Citation]:
        if self.folder is None:
            return []
        try:
            return list(read_texts(self.folder, addresses))
        except FileNotFoundError:
            raise SourceUnavailableError("The library was reloaded while it was being read.") from None


@dataclass(frozen=True, eq=False)
class _Ids(Sequence[str]):
    """Citation ids, looked up only when one is asked for."""

    library: Library
    rows: Indices

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, position: int) -> str: ...
    @overload
    def __getitem__(self, position: slice) -> Sequence[str]: ...
    def __getitem__(self, position: int | slice) -> str | Sequence[str]:
        if isinstance(position, slice):
            return _Ids(self.library, self.rows[position])
        return self.library.id_of(self.rows.item(position))


def _spread(rows: BitMap, limit: int) -> Indices:
    """All the rows, or `limit` of them evenly spaced."""
    every = np.frombuffer(rows.to_array(), np.uint32) if rows else np.empty(0, np.uint32)
    chosen = every if len(every) <= limit else every[np.arange(limit) * len(every) // limit]
    return chosen.astype(np.int64)
