"""How answers are written in the cache. A change of format changes `FORMAT`, and so every key."""

import hashlib
import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from literature.citations import Citation, Heading, Term
from literature.mentions import Mentions
from literature.pubmed.client import Hits

FORMAT = 1
UNDATED = 9999


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps([FORMAT, *parts]).encode()).hexdigest()[:32]


def citation_key(pmid: int) -> str:
    return f"{FORMAT}:{pmid}"


def pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), level=1)


def unpack(value: bytes) -> Any:
    return json.loads(zlib.decompress(value))


def pack_hits(hits: Hits) -> bytes:
    return pack([hits.count, hits.pmids, hits.unknown])


def unpack_hits(value: bytes) -> Hits:
    count, pmids, unknown = unpack(value)
    return Hits(count, tuple(pmids), tuple(unknown))


def pack_citation(c: Citation | None) -> bytes:
    """None records that PubMed has no such citation."""
    return pack(c and [c.pmid, c.year, c.title, c.abstract, c.headings, c.publication_types, c.retracted])


def unpack_citation(value: bytes) -> Citation | None:
    if (fields := unpack(value)) is None:
        return None
    pmid, year, title, abstract, headings, types, retracted = fields
    return Citation(
        id=str(pmid),
        pmid=pmid,
        year=year,
        title=title,
        abstract=abstract,
        headings=tuple(
            Heading(ui, name, star, tuple(map(Term._make, sub))) for ui, name, star, sub in headings
        ),
        publication_types=tuple(map(Term._make, types)),
        retracted=retracted,
    )


@dataclass(frozen=True, eq=False)
class Profile:
    """The concepts and the year of each of some citations."""

    mentions: Mentions
    years: NDArray[np.int16]

    def before(self, year: int | None) -> Mentions:
        return self.mentions if year is None else self.mentions.take(np.flatnonzero(self.years < year))

    def only(self, pmids: Sequence[int]) -> Self:
        """Those of these citations that it holds, in their order."""
        places = {int(each): row for row, each in enumerate(self.mentions.ids)}
        rows = np.array([places[pmid] for pmid in pmids if pmid in places], np.int64)
        return type(self)(self.mentions.take(rows), self.years[rows])

    def pack(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            pmids=np.array(list(map(int, self.mentions.ids)), np.int32),
            offsets=self.mentions.offsets,
            concepts=self.mentions.concepts,
            years=self.years,
        )
        return buffer.getvalue()

    @classmethod
    def unpack(cls, value: bytes) -> Self:
        with np.load(io.BytesIO(value)) as arrays:
            ids = list(map(str, arrays["pmids"].tolist()))
            return cls(Mentions(ids, arrays["offsets"], arrays["concepts"]), arrays["years"])
