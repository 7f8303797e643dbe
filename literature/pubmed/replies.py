"""Reads E-utilities replies, and tells the wrong answers that arrive with status 200."""

import io
import re
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from literature.citations import Citation
from literature.formats import CitationFileError
from literature.formats.pubmed_xml import read_pubmed_xml
from literature.pubmed.queries import RETRACTED, Group, Phrase, Search, words_of

_DROPPED = ("PhraseNotFound", "QuotedPhraseNotFound", "PhraseIgnored")
_QUOTED = re.compile(r'"([^"]*)"')
_TAGGED = re.compile(r"(.*?)(?:\[([^\]]*)\]\W*)?", re.DOTALL)
_TAG_NAMES = {"mesh terms": "mh", "title/abstract": "tiab", "publication type": "pt"}


class BadReplyError(Exception):
    """A reply that another try may mend. The message never quotes it, since it may repeat the API key."""


@dataclass(frozen=True, slots=True)
class SearchReply:
    count: int
    pmids: tuple[int, ...]
    translation: str
    dropped: tuple[str, ...]
    """What PubMed says it did not find or ignored, as it wrote it."""
    unknown_field: bool

    @property
    def warned(self) -> bool:
        """Whether anything that could change the count was dropped."""
        return self.unknown_field or any(not _names(text, RETRACTED) for text in self.dropped)

    def unknown_phrases(self, search: Search) -> tuple[str, ...]:
        phrases = (phrase for group in search.groups for phrase in group)
        return tuple(str(phrase) for phrase in phrases if self._dropped(phrase))

    def lost_groups(self, search: Search) -> list[Group]:
        """The groups of which nothing is left in the query that PubMed ran."""
        ran = set(map(words_of, _QUOTED.findall(self.translation)))
        return [
            group
            for group in search.groups
            if all(map(self._dropped, group))
            or (self.translation and ran.isdisjoint(words_of(phrase.text) for phrase in group))
        ]

    @property
    def loosened(self) -> bool:
        """Whether PubMed searched every field, which no tagged phrase asks for."""
        return self.unknown_field or "[all fields]" in self.translation.lower()

    def _dropped(self, phrase: Phrase) -> bool:
        return any(_names(text, phrase) for text in self.dropped)


def _names(warning: str, phrase: Phrase) -> bool:
    words, tag = _parse_warning(warning)
    return tag in ("", phrase.tag) and words == words_of(phrase.text)


@lru_cache(maxsize=4096)
def _parse_warning(warning: str) -> tuple[str, str]:
    parts = _TAGGED.fullmatch(warning)
    assert parts is not None
    tag = (parts[2] or "").lower()
    return words_of(parts[1]), _TAG_NAMES.get(tag, tag)


def parse_search(body: bytes) -> SearchReply:
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise BadReplyError("its reply was cut short or was not XML") from None
    count = root.findtext("Count", "")
    pmids = [element.text or "" for element in root.iterfind("IdList/Id")]
    if root.find("ERROR") is not None or not all(number.isdecimal() for number in (count, *pmids)):
        raise BadReplyError("its search failed")
    return SearchReply(
        count=int(count),
        pmids=tuple(map(int, pmids)),
        translation=root.findtext("QueryTranslation", ""),
        dropped=tuple(element.text or "" for element in root.iter(_DROPPED)),
        unknown_field=root.find("ErrorList/FieldNotFound") is not None,
    )


def parse_citations(body: bytes) -> list[Citation]:
    try:
        return [record for record in read_pubmed_xml(io.BytesIO(body)) if isinstance(record, Citation)]
    except (etree.XMLSyntaxError, CitationFileError):
        raise BadReplyError("its reply was cut short or held no citations") from None
