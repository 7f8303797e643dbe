"""Which literature source an installation uses. Only `pubmed` needs Django."""

from typing import TYPE_CHECKING

from literature.pubmed.access import contact_email
from mir_web.home import current_vocabulary, library_folder
from ontology.errors import MirError

if TYPE_CHECKING:
    from literature.sources import Source

SOURCE_NAMES = ("pubmed", "library", "sample")
# A library this large is most of PubMed's medicine, and answers at once.
LIBRARY_RIVALS_PUBMED = 5_000_000

_HOW_TO_GET_ONE = (
    "Set NCBI_EMAIL to use live PubMed (pubmed), add citations with `mir load_literature` (library), "
    "or ask for the small bundled sample (--source sample), which is good for a try-out only."
)


class NoSourceError(MirError):
    field = "source"


def usable_source_names() -> list[str]:
    """The sources that are set up, the default first. `sample` is always there, last, and never a default."""
    from literature.library.manifest import library_size

    size = library_size(library_folder())
    names = ["pubmed"] if contact_email() else []
    if size:
        names.insert(0 if _rivals_pubmed(size) else len(names), "library")
    return [*names, "sample"]


def _rivals_pubmed(size: int) -> bool:
    if size <= LIBRARY_RIVALS_PUBMED:
        return False
    from literature.pubmed.mirror import is_unfinished

    return not is_unfinished(library_folder())


def default_source_name() -> str:
    first = usable_source_names()[0]
    if first == "sample":
        raise NoSourceError(f"There is no literature to judge against. {_HOW_TO_GET_ONE}")
    return first


def open_source(name: str | None) -> "Source":
    """The named source or, with no name, the default. Opening one sends no request."""
    match name or default_source_name():
        case "pubmed":
            from mir_web.evidence.pubmed import open_pubmed

            return open_pubmed()
        case "library":
            from literature.library.opening import open_library

            return open_library(library_folder(), current_vocabulary())
        case "sample":
            from literature.library.sample import open_sample

            return open_sample(current_vocabulary())
    raise NoSourceError(f"The source must be one of {', '.join(SOURCE_NAMES)}.")


def choose_source(name: str | None) -> str:
    """The name of the source to use: the one asked for, if it is set up, or else the default."""
    if name and name not in usable_source_names():
        raise NoSourceError(f"The source “{name}” is not set up. {_HOW_TO_GET_ONE}")
    return name or default_source_name()
