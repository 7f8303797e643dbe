"""A citation as every reader and source hands it over."""

from dataclasses import dataclass
from typing import NamedTuple

RETRACTED_PUBLICATION = "D016441"


class Term(NamedTuple):
    """A subheading or publication type. Only XML gives `id`, and only subheadings can be major."""

    id: str | None
    name: str
    major: bool = False


class Heading(NamedTuple):
    """A MeSH heading given by an indexer. Only XML gives `id`; `name` may be one since replaced."""

    id: str | None
    name: str
    starred: bool = False
    subheadings: tuple[Term, ...] = ()

    @property
    def major(self) -> bool:
        """Whether the heading or one of its subheadings is starred."""
        return self.starred or any(subheading.major for subheading in self.subheadings)


@dataclass(frozen=True, slots=True)
class Citation:
    """One paper or book chapter. `id` is the PMID in decimal when there is one; absent text is empty."""

    id: str
    pmid: int | None = None
    year: int | None = None
    title: str = ""
    abstract: str = ""
    headings: tuple[Heading, ...] = ()
    publication_types: tuple[Term, ...] = ()
    retracted: bool = False

    @property
    def text(self) -> str:
        """The title and the abstract, one line each."""
        return f"{self.title}\n{self.abstract}"


@dataclass(frozen=True, slots=True)
class Deletion:
    """An update file's order to remove the citation with this id."""

    id: str
