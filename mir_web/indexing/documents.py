"""Citations as a cohort: each document is a visit, and its MeSH headings are the items."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from literature.citations import Citation, Deletion, Heading, Term
from literature.formats import read_citations
from literature.terms import CHECK_TAGS, IndexTerm, spell_subheading
from miner.cohort import DOCUMENT_SCHEMA, PATIENT_SCHEMA, VISIT_SCHEMA, Cohort
from miner.extracts import Reading
from miner.extracts.errors import ExtractTooLargeError, InvalidMappingError, UnreadableExtractError
from miner.extracts.mapping import Headings, Layout, Mapping
from miner.extracts.report import Skipped, Tally, report_on
from miner.transactions import Transactions
from ontology.items import Item, System
from ontology.vocabulary import Vocabulary

# About a year of all MEDLINE, which takes some two minutes to read.
MOST_DOCUMENTS = 1_000_000
_TYPES_NAMED = 8

Records = Iterable[Citation | Deletion]


class _Document(NamedTuple):
    """What is kept of a citation. `terms` holds every heading, with each of its subheadings."""

    id: str
    pmid: int | None
    year: int | None
    title: str
    terms: tuple[IndexTerm, ...]
    major: tuple[IndexTerm, ...]
    types: tuple[Term, ...]
    origin: str


def read_citation_files(files: Sequence[Path], mapping: Mapping, vocabulary: Vocabulary) -> Reading:
    return read_documents([(file.name, read_citations(file)) for file in files], mapping, vocabulary)


def read_documents(
    origins: Sequence[tuple[str, Records]], mapping: Mapping, vocabulary: Vocabulary
) -> Reading:
    """A later record replaces an earlier one. An indexed document counts even if no heading is an item."""
    tally = Tally()
    documents = _indexed(_latest(origins, vocabulary, tally), tally)
    if mapping.publication_type:
        documents = _of_types(documents, mapping.publication_type, vocabulary, tally)
    if not any(document.major for document in documents):
        if mapping.headings is Headings.MAJOR:
            raise InvalidMappingError("No heading of these citations is marked as major. Use all headings.")
        if mapping.headings is None:
            tally.remark("No heading is marked as major, so all headings are items.")
        mapping = replace(mapping, headings=Headings.ALL)
    mapping = replace(mapping, headings=mapping.headings or Headings.MAJOR)
    if mapping.subheadings and not any(term.subheading for each in documents for term in each.terms):
        tally.remark("These citations have no subheadings, so the items are headings alone.")
    cohort = _cohort(documents, mapping, vocabulary)
    return Reading(cohort, mapping, report_on(cohort, Layout.CITATIONS, [name for name, _ in origins], tally))


def _latest(origins: Sequence[tuple[str, Records]], vocabulary: Vocabulary, tally: Tally) -> list[_Document]:
    @cache
    def term(descriptor: str | None, name: str, subheading: str) -> IndexTerm:
        concept = descriptor if descriptor in vocabulary else vocabulary.find(name)
        return IndexTerm(concept or _plain(name).replace("/", " "), _plain(spell_subheading(subheading)))

    def terms(headings: Iterable[Heading]) -> Iterator[tuple[IndexTerm, bool]]:
        for descriptor, name, starred, subheadings in headings:
            for each in subheadings or (Term(None, ""),):
                yield term(descriptor, name, each.name), starred or each.major

    latest: dict[str, _Document] = {}
    for origin, records in origins:
        superseded = 0
        for record in records:
            superseded += latest.pop(record.id, None) is not None
            if isinstance(record, Deletion):
                continue
            tally.rows += 1
            if tally.rows > MOST_DOCUMENTS:
                raise ExtractTooLargeError(f"A cohort may hold {MOST_DOCUMENTS:,} citations at most.")
            found = [each for each in terms(record.headings) if each[0].concept]
            latest[record.id] = _Document(
                id=_plain(record.id),
                pmid=record.pmid,
                year=record.year,
                title=record.title.replace("\0", ""),
                terms=tuple(each for each, _ in found),
                major=tuple(each for each, is_major in found if is_major),
                types=record.publication_types,
                origin=origin,
            )
        if superseded:
            tally.skipped.append(Skipped("a later record repeats or deletes it", superseded, origin, []))
    return list(latest.values())


def _plain(text: str) -> str:
    return " ".join("".join(filter(str.isprintable, text)).split())


def _skip(documents: Iterable[_Document], reason: str, tally: Tally) -> None:
    counts = Counter(document.origin for document in documents)
    tally.skipped += (Skipped(reason, count, origin, []) for origin, count in counts.items())


def _indexed(documents: list[_Document], tally: Tally) -> list[_Document]:
    _skip((each for each in documents if not each.terms), "it has no MeSH headings", tally)
    if indexed := [each for each in documents if each.terms]:
        return indexed
    raise UnreadableExtractError(
        "None of these citations has MeSH headings. Only those indexed for MEDLINE do: "
        "add medline[sb] to the search, and save it in the PubMed format."
    )


def _of_types(
    documents: list[_Document], given: str, vocabulary: Vocabulary, tally: Tally
) -> list[_Document]:
    """As in PubMed, a type takes in its narrower ones: a randomized controlled trial is a clinical trial."""

    @cache
    def names_of(kind: Term) -> set[str]:
        concept = kind.id if kind.id in vocabulary else vocabulary.find(kind.name)
        return {kind.name.casefold(), *((concept, *vocabulary.ancestors(concept)) if concept else ())}

    present = Counter(kind for document in documents for kind in document.types)
    wanted: set[Term] = set()
    for text in filter(None, map(_plain, given.split(";"))):
        spellings = {text.casefold(), vocabulary.find(text)}
        if not (found := {kind for kind in present if not spellings.isdisjoint(names_of(kind))}):
            commonest = "; ".join(kind.name for kind, _ in present.most_common(_TYPES_NAMED))
            hint = f"The commonest are: {commonest}." if present else "These citations give no types."
            raise InvalidMappingError(f"No indexed citation has the publication type “{text}”. {hint}")
        wanted |= found
    if not wanted:
        return documents
    _skip((each for each in documents if wanted.isdisjoint(each.types)), "another publication type", tally)
    return [each for each in documents if not wanted.isdisjoint(each.types)]


def _cohort(documents: list[_Document], mapping: Mapping, vocabulary: Vocabulary) -> Cohort:
    items: dict[str, Item] = {}

    @cache
    def key_of(term: IndexTerm) -> str | None:
        if term.concept in CHECK_TAGS and not mapping.check_tags:
            return None
        term = term if mapping.subheadings else IndexTerm(term.concept)
        name = term.name(vocabulary)
        items[name] = Item(name, System.MESH, term.code, name)
        return name

    chosen = (each.major if mapping.headings is Headings.MAJOR else each.terms for each in documents)
    transactions = Transactions.from_baskets(list(filter(None, map(key_of, terms))) for terms in chosen)
    if not items:
        raise UnreadableExtractError("These citations have only check tags, such as Humans, for headings.")
    code_of = cache(lambda term: term.code)
    described = {
        name: [getattr(each, name) for each in documents] for name in ("id", "pmid", "year", "title")
    }
    described["terms"] = ["\t".join(map(code_of, each.terms)) for each in documents]
    numbers = pl.DataFrame({"patient": np.arange(len(documents), dtype=np.uint32)})
    return Cohort(
        transactions=transactions,
        items=tuple(items[name] for name in transactions.names),
        visits=VISIT_SCHEMA.to_frame().clear(len(documents)).with_columns(numbers),
        patients=PATIENT_SCHEMA.to_frame().clear(len(documents)),
        documents=pl.DataFrame(described, schema=DOCUMENT_SCHEMA),
    )
