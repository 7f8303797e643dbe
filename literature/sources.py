"""What a judge asks of the literature, whether it lies on disk or behind PubMed's rate limit.

A concept is a MeSH descriptor id. Asking for a concept asks for its narrower headings too. Retracted
papers are in no count and no sample. Nothing but descriptor ids and citation ids is ever passed to a
source, so no text from an extract can reach one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from ontology.errors import MirError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from literature.citations import Citation
    from literature.mentions import Mentions

# Enough for a reader to check an edge, and few enough to store with every edge.
CITED_PER_EDGE = 5

Query = tuple[tuple[str, ...], ...]
"""Citations that hold, from every group, at least one concept: `(("D1",), ("D2", "D3"))`."""


def pair_query(a: str, c: str) -> Query:
    """The same query whichever concept comes first, so that one cached answer serves both."""
    return (min(a, c),), (max(a, c),)


class SourceUnavailableError(MirError):
    """A look-up failed. That is never a verdict: the caller tries again later."""


@dataclass(frozen=True, slots=True)
class Joint:
    """How many citations match a query, with the ids of up to `CITED_PER_EDGE` of them."""

    count: int
    citations: tuple[str, ...] = ()


class Source(Protocol):
    """A body of citations. Every method may raise `SourceUnavailableError`."""

    @property
    def name(self) -> str:
        """`pubmed`, `library` or `sample`."""

    @property
    def has_text(self) -> bool:
        """Whether `abstracts` and `citations` give titles and abstracts."""

    @property
    def metered(self) -> bool:
        """Whether each count costs a request. A judge then estimates what it can from `mentions`."""

    @property
    def size(self) -> int:
        """The number of citations."""

    def before(self, year: int) -> Source:
        """The same source without the citations of `year` or later, and without undated ones."""

    def counts(self, concepts: Sequence[str]) -> list[int]:
        """The exact number of citations on each concept."""

    def joints(self, queries: Sequence[Query]) -> list[Joint]:
        """The exact answer to each query."""

    def read_ahead(self, concepts: Sequence[str]) -> None:
        """Says that `mentions` is about to be asked for these, so that they can be fetched side by side."""

    def mentions(self, concept: str) -> Mentions:
        """The concepts in each of a concept's citations, or in as many as the source will read."""

    def survey(self) -> Mentions:
        """The concepts in a fixed sample of all citations, drawn without regard to topic."""

    def frequencies(self) -> NDArray[np.float64]:
        """By vocabulary index, how many citations mention that very heading. May be an estimate."""

    def abstracts(self, query: Query, limit: int) -> list[Citation]:
        """Up to `limit` citations, with their text, that match the query."""

    def citations(self, ids: Sequence[str]) -> list[Citation]:
        """The citations with these ids, in order, less those that the source does not hold."""

    def remember(self, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The JSON value kept under `key` for these citations and this vocabulary, computed on first use."""
