"""PubMed XML, as in NLM's baseline and update files and in EFetch replies."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree
from lxml.etree import _Element as Element

from literature.citations import RETRACTED_PUBLICATION, Citation, Deletion, Heading, Term
from literature.formats.errors import CitationFileError
from literature.formats.fields import first_year, parse_pmid

BLOCK_BYTES = 1 << 19
# A paper with thousands of authors and references takes a few megabytes.
MAX_RECORD_BYTES = 64 << 20

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", "BookDocumentSet", *_RECORDS)
_UNREAD = re.compile(
    rb"<(AuthorList|PubmedData|GrantList|ChemicalList|KeywordList|InvestigatorList"
    rb"|MedlineJournalInfo|DateCompleted|DateRevised)(?: [^<>]*)?(?<!/)>"
)
_COMMENT_OR_CDATA = re.compile(rb"<![-\[]")
_MATH = "{http://www.w3.org/1998/Math/MathML}math"
_FIELDS = (
    "PMID",
    "PubDate",
    "ContributionDate",
    "ArticleTitle",
    "BookTitle",
    "VernacularTitle",
    "Abstract",
    "PublicationType",
    "CommentsCorrections",
    "MeshHeadingList",
)


def read_pubmed_xml(stream: IO[bytes]) -> Iterator[Citation | Deletion]:
    """The records of a set. No DTD is fetched and no entity is expanded."""
    parser = etree.XMLPullParser(tag=_RECORDS, resolve_entities=False, no_network=True, remove_comments=True)
    pending_bytes = 0
    for block in _blocks(stream):
        parser.feed(block)
        pending_bytes += len(block)
        for _, element in parser.read_events():
            assert isinstance(element, Element)
            yield from _records(element)
            _discard(element)
            pending_bytes = 0
        if pending_bytes > MAX_RECORD_BYTES:
            raise CitationFileError(f"{MAX_RECORD_BYTES >> 20} MB of XML hold no whole PubMed record")
    root = parser.close()
    if root.tag not in _ROOTS:
        raise CitationFileError(f"this XML is a <{root.tag!s}>, not a set of PubMed citations")


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """The stream less the elements that MIR does not read, which are two thirds of the parser's work.

    Outside comments and CDATA, `<` can only start a tag. NLM writes neither; after one, nothing is cut.
    """
    plain = True
    while block := stream.read(BLOCK_BYTES):
        plain = plain and not _COMMENT_OR_CDATA.search(block)
        yield _without_unread(block) if plain else block


def _without_unread(block: bytes) -> bytes:
    kept, position = [], 0
    while opening := _UNREAD.search(block, position):
        closing = b"</%b>" % opening[1]
        end = block.find(closing, opening.end())
        if end < 0:
            break
        kept.append(block[position : opening.start()])
        position = end + len(closing)
    kept.append(block[position:])
    return b"".join(kept)


def _discard(record: Element) -> None:
    record.clear()
    if (parent := record.getparent()) is not None:
        del parent[: parent.index(record)]


def _records(element: Element) -> list[Citation] | list[Deletion]:
    if element.tag in ("DeleteCitation", "DeleteDocument"):
        return [Deletion(str(parse_pmid(pmid.text or ""))) for pmid in element.iter("PMID")]
    return [_citation(element)]


def _citation(record: Element) -> Citation:
    first: dict[object, Element] = {}
    types = []
    retracted = False
    for element in record.iter(_FIELDS):
        tag = element.tag
        if tag == "PublicationType":
            types.append(Term(element.get("UI"), element.text or ""))
        elif tag == "CommentsCorrections":
            retracted = retracted or element.get("RefType") == "RetractionIn"
        else:
            # The record's own PMID comes before those of the comments on it.
            first.setdefault(tag, element)
    if "PMID" not in first:
        raise CitationFileError("a record has no PMID")
    pmid = parse_pmid(first["PMID"].text or "")
    # A chapter of a book that is kept up to date is dated by its own contribution.
    date = first.get("ContributionDate", first.get("PubDate"))
    titles = (_text(first[tag]) for tag in ("ArticleTitle", "BookTitle", "VernacularTitle") if tag in first)
    return Citation(
        id=str(pmid),
        pmid=pmid,
        year=first_year(date[0].text or "") if date is not None and len(date) else None,
        title=next(filter(None, titles), ""),
        abstract=_abstract(first["Abstract"]) if "Abstract" in first else "",
        headings=_headings(first["MeshHeadingList"]) if "MeshHeadingList" in first else (),
        publication_types=tuple(types),
        retracted=retracted or any(kind.id == RETRACTED_PUBLICATION for kind in types),
    )


def _text(element: Element) -> str:
    """The text with its inline markup and MathML flattened."""
    if not len(element):
        return (element.text or "").strip()
    for formula in list(element.iter(_MATH)):
        symbols = "".join("".join(formula.itertext()).split())
        formula.clear(keep_tail=True)
        formula.text = symbols
    return " ".join("".join(element.itertext()).split())


def _abstract(abstract: Element) -> str:
    """The parts in order. Their labels (METHODS, PATIENTS) say nothing of the subject and are left out."""
    return " ".join(filter(None, map(_text, abstract.iterchildren("AbstractText"))))


def _headings(heading_list: Element) -> tuple[Heading, ...]:
    headings = []
    for heading in heading_list:
        terms = [(term.get("UI"), term.text or "", term.get("MajorTopicYN") == "Y") for term in heading]
        if terms:
            headings.append(Heading(*terms[0], tuple(map(Term._make, terms[1:])) if len(terms) > 1 else ()))
    return tuple(headings)
