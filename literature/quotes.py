"""The sentences behind an edge of a graph."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from literature.citations import Citation
from literature.sources import Source
from ontology.tagger import tagger_for
from ontology.vocabulary import Vocabulary

# A full stop ends a sentence if a capital follows and it does not close an initial or "vs.".
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\bvs\.)(?<!\bal\.)\s+(?=[A-Z(\[])|\n+")
# Abstracts may be under copyright, so only a short passage is quoted.
_LONGEST_SENTENCE = 400


@dataclass(frozen=True, slots=True)
class Quote:
    id: str
    pmid: int | None
    year: int | None
    title: str
    sentence: str
    """Empty if the source has no text, or if only the citation's headings name the concepts."""


def cited_sentences(
    source: Source, vocabulary: Vocabulary, a: str, c: str, citation_ids: Sequence[str]
) -> list[Quote]:
    """For each citation, a sentence that names both nodes of an edge, or else one sentence for each."""
    namers = [_namer(vocabulary, node) for node in (a, c)]
    return [
        Quote(citation.id, citation.pmid, citation.year, citation.title, _passage(citation, namers))
        for citation in source.citations(citation_ids)
    ]


def _namer(vocabulary: Vocabulary, node: str) -> Callable[[str], bool]:
    """A test of whether a sentence names a concept or, for the thesis methods' nodes, a word."""
    if node in vocabulary:
        concepts = {node, *vocabulary.descendants(node)}
        return lambda sentence: not concepts.isdisjoint(tagger_for(vocabulary).concepts(sentence))
    word = re.compile(rf"\b{re.escape(node.removeprefix('word:').rstrip('sy'))}", re.IGNORECASE)
    return lambda sentence: bool(word.search(sentence))


def _passage(citation: Citation, namers: Sequence[Callable[[str], bool]]) -> str:
    sentences = [each for each in _SENTENCE_END.split(f"{citation.abstract}\n{citation.title}") if each]
    naming = [[place for place, sentence in enumerate(sentences) if names(sentence)] for names in namers]
    both = sorted(set(naming[0]) & set(naming[1]))[:1]
    chosen = both or sorted(places[0] for places in naming if places)
    return " … ".join(_shortened(sentences[place]) for place in chosen)


def _shortened(sentence: str) -> str:
    return sentence if len(sentence) <= _LONGEST_SENTENCE else f"{sentence[:_LONGEST_SENTENCE].rstrip()}…"
