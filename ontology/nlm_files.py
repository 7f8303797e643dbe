"""Readers for NLM's open vocabulary files: MeSH as XML or ASCII, and the Semantic Network."""

import io
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import IO

from lxml import etree

from ontology.release import Heading, UnreadableVocabularyError
from ontology.semantics import type_name


class Layout(Enum):
    MESH_XML = auto()
    MESH_ASCII = auto()
    NETWORK_BY_NAME = auto()
    NETWORK_BY_ID = auto()
    NETWORK_DEFINITIONS = auto()
    MRCONSO = auto()
    MRSTY = auto()
    MRREL = auto()


# How each kind of file starts. Names are no guide, since downloads get renamed.
_OPENINGS = {
    Layout.MESH_XML: r"(?s).*<DescriptorRecord(Set)?[\s>]",
    Layout.MESH_ASCII: r"\s*\*NEWRECORD\s+RECTYPE = D",
    Layout.NETWORK_BY_ID: r"T\d{3}\|T\d{3}\|T\d{3}\|",
    Layout.NETWORK_DEFINITIONS: r"(STY|RL)\|T\d{3}\|",
    Layout.NETWORK_BY_NAME: r"[A-Z][a-z][^|\n]*\|[a-z_-]+\|[A-Z][^|\n]+\|?\r?\n",
    Layout.MRCONSO: r"C\w{7}\|[A-Z]{3}\|[PS]\|",
    Layout.MRSTY: r"C\w{7}\|T\d{3}\|",
    Layout.MRREL: r"C\w{7}\|\w*\|\w+\|[A-Z]+\|C\w{7}\|",
}


def layout_of(opening: bytes) -> Layout | None:
    """What a file is, from its first few kilobytes."""
    text = opening.decode("utf-8-sig", "replace")
    return next((layout for layout, pattern in _OPENINGS.items() if re.match(pattern, text)), None)


def _heading(
    concept: str | None,
    name: str | None,
    *,
    trees: Iterable[str],
    terms: Iterable[str],
    **rest: Iterable[str],
) -> Heading:
    if not (concept and name and name.strip()):
        raise UnreadableVocabularyError("a descriptor has no id or no name, so the file may be cut short")
    name = " ".join(name.split())
    others = dict.fromkeys(" ".join(term.split()) for term in terms)
    return Heading(
        id=concept.strip(),
        name=name,
        tree_numbers=tuple(number.strip() for number in trees),
        terms=tuple(term for term in others if term and term != name),
        see_also=tuple(rest["see_also"]),
        types=tuple(dict.fromkeys(filter(None, map(type_name, rest["type_ids"])))),
    )


def read_mesh_xml(file: IO[bytes]) -> Iterator[Heading]:
    def texts(path: str) -> etree.XPath:
        return etree.XPath(f"{path}/text()", smart_strings=False)

    trees = texts("TreeNumberList/TreeNumber")
    terms = texts("ConceptList/Concept/TermList/Term/String")
    see_also = texts("SeeRelatedList/SeeRelatedDescriptor/DescriptorReferredTo/DescriptorUI")
    types = texts("ConceptList/Concept[@PreferredConceptYN='Y']/SemanticTypeList/SemanticType/SemanticTypeUI")
    records = etree.iterparse(file, tag="DescriptorRecord", resolve_entities=False, remove_blank_text=True)
    for _, record in records:
        yield _heading(
            record.findtext("DescriptorUI"),
            record.findtext("DescriptorName/String"),
            trees=trees(record),
            terms=terms(record),
            see_also=see_also(record),
            type_ids=types(record),
        )
        record.clear()


def read_mesh_ascii(file: IO[bytes]) -> Iterator[Heading]:
    records: list[dict[str, list[str]]] = []
    wanted = {"UI", "MH", "MN", "ST", "FX", "ENTRY", "PRINT ENTRY"}
    for line in io.TextIOWrapper(file, "utf-8-sig"):
        key, _, value = line.strip().partition(" = ")
        if key == "*NEWRECORD":
            records.append({name: [] for name in wanted})
        elif key in wanted:
            records[-1][key].append(value.partition("|")[0])
    ids = {"".join(record["MH"]): "".join(record["UI"]) for record in records}
    for record in records:
        yield _heading(
            "".join(record["UI"]),
            "".join(record["MH"]),
            trees=record["MN"],
            terms=record["PRINT ENTRY"] + record["ENTRY"],
            see_also=[ids[name] for name in record["FX"] if name in ids],
            type_ids=record["ST"],
        )


def read_network_rows(file: IO[bytes]) -> list[list[str]]:
    """The first three fields of each row of SRSTRE1, SRSTRE2 or SRDEF."""
    rows = [line.strip().split("|")[:3] for line in io.TextIOWrapper(file, "utf-8-sig") if line.strip()]
    if any(len(row) < 3 for row in rows):
        raise UnreadableVocabularyError("a row has too few fields, so the file may be cut short")
    return rows
