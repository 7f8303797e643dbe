"""Citations searched as PubMed searches them, with none of MIR's own tagging."""

import re
from collections import defaultdict
from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr

from pyroaring import BitMap

from literature.citations import Citation, Deletion, Heading

_WORD = re.compile(r"[^\W_]+")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def words(text):
    return _WORD.findall(text.lower())


class Corpus:
    """Takes records as `read_citations` gives them, and numbers them afresh, nearly as densely as PubMed."""

    def __init__(self, records, vocabulary):
        latest = {}
        for record in records:
            latest.pop(record.id, None)
            if not isinstance(record, Deletion):
                latest[record.id] = record
        pmids = (number + number // 16 for number in range(1, len(latest) + 1))
        self.citations = {
            p: replace(c, id=str(p), pmid=p) for p, c in zip(pmids, latest.values(), strict=True)
        }
        self.everything = BitMap(self.citations)
        self.retracted = BitMap(pmid for pmid, citation in self.citations.items() if citation.retracted)
        self.vocabulary = vocabulary
        self._current = {tuple(words(vocabulary.current_name(each))): each for each in vocabulary.ids}
        self._texts, self._found = {}, {}
        self._by_word, self._by_heading, self._by_year = (defaultdict(BitMap) for _ in range(3))
        for pmid, citation in self.citations.items():
            title, abstract = words(citation.title), words(citation.abstract)
            self._texts[pmid] = f" {' '.join(title)} | {' '.join(abstract)} "
            for word in {*title, *abstract}:
                self._by_word[word].add(pmid)
            for heading in citation.headings:
                concept = heading.id or vocabulary.find(heading.name)
                for subheading in ("", *(each.name.replace("&", "and") for each in heading.subheadings)):
                    self._by_heading[concept, subheading].add(pmid)
            self._by_year[citation.year].add(pmid)

    def matching(self, phrase, tag):
        """None for a tag that PubMed does not have."""
        phrase, _, subheading = phrase.strip('"').partition("/")
        key = (tuple(words(phrase)), tag, subheading)
        if key not in self._found:
            self._found[key] = self._match(*key)
        return self._found[key]

    def _match(self, phrase, tag, subheading):
        if tag == "mh":
            concept = self._current.get(phrase)
            headings = [concept, *self.vocabulary.descendants(concept)] if concept else []
            return BitMap().union(*(self._by_heading.get((each, subheading), BitMap()) for each in headings))
        if tag == "tiab":
            holding = self.everything.intersection(*(self._by_word.get(word, BitMap()) for word in phrase))
            spaced = f" {' '.join(phrase)} "
            return BitMap(pmid for pmid in holding if spaced in self._texts[pmid])
        if tag == "pt":
            return self.retracted if phrase == ("retracted", "publication") else BitMap()
        return self.everything if (phrase, tag) == (("all",), "sb") else None

    def published(self, first, last):
        return BitMap().union(
            *(pmids for year, pmids in self._by_year.items() if year and first <= year <= last)
        )

    def xml(self, pmid):
        citation = self.citations[pmid]
        year = f"<Year>{citation.year}</Year>" if citation.year else ""
        kind = ("D016441", "Retracted Publication") if citation.retracted else ("D016428", "Journal Article")
        return _CONTROL.sub(
            " ",
            f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>'
            f"<Journal><JournalIssue><PubDate>{year}</PubDate></JournalIssue></Journal>"
            f"<ArticleTitle>{escape(citation.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(citation.abstract)}</AbstractText></Abstract>"
            f'<PublicationTypeList><PublicationType UI="{kind[0]}">{kind[1]}</PublicationType>'
            "</PublicationTypeList></Article>"
            f"<MeshHeadingList>{''.join(map(_heading_xml, citation.headings))}</MeshHeadingList>"
            "</MedlineCitation></PubmedArticle>",
        )


def _heading_xml(heading):
    def element(tag, ui, name, major):
        identifier = f" UI={quoteattr(ui)}" if ui else ""
        return f'<{tag}{identifier} MajorTopicYN="{"Y" if major else "N"}">{escape(name)}</{tag}>'

    qualifiers = "".join(element("QualifierName", *term) for term in heading.subheadings)
    return f"<MeshHeading>{element('DescriptorName', *heading[:3])}{qualifiers}</MeshHeading>"


def sample_citations(vocabulary, every=1):
    """One in `every` of the bundled sample's citations, as headings under an invented title."""
    from literature.library import open_sample

    sample = open_sample(vocabulary)
    survey = sample.survey()
    rows = range(0, len(survey), every)
    headings = [Heading(concept, vocabulary.name(concept)) for concept in vocabulary.ids]
    citations = []
    for row, bare in zip(rows, sample.citations([survey.ids[row] for row in rows]), strict=True):
        held = tuple(headings[i] for i in survey.concepts[survey.offsets[row] : survey.offsets[row + 1]])
        title = "; ".join(heading.name for heading in held if vocabulary.is_condition(heading.id))
        citations.append(Citation(bare.id, bare.pmid, bare.year, f"{title}." if title else "", headings=held))
    return citations
