"""Reduces a label to what it asserts: ICD's bookkeeping words go, and the rest become comparable words."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from ontology import spelling, wording

_FILLERS = frozenset("of the in to an on by at for and or with due from s as its".split())  # noqa: SIM905

# Endings that only change a word's part of speech, longest first: hypotension, hypotensive.
_ENDINGS = re.compile(
    r"(?<=\w{4})(?:ations?|ated|ical|ions?|ives?|ing|ism|ous|ity|ia|ic|al|ar|ed|is|us|um|[aeiy])$"
)
_OTIC = re.compile(r"(?<=\w{3})(o|e|y)t(ic)$")

_SEMANTIC_TAG = re.compile(
    r"\s*\((?:disorder|finding|situation|procedure|morphologic abnormality|event|person|product|substance"
    r"|regime/therapy|observable entity|clinical drug|medicinal product|qualifier value)\)$"
)

# A label about someone else, or about something the patient does not have.
_NOT_THE_PATIENTS = re.compile(
    r"^(?:no|not|denies|denied|negative for|without|r/o|rule out|free of|absence of (?:signs|symptoms))\b"
    r"|\b(?:family history|fh|fhx|ruled out|not found|screening|exposure to|contact with|carrier|susceptibility"
    r"|vaccination|inoculation|immunization|observation (?:for|and)|at risk|risk of|prophyla\w+)\b"
)

# What a title adds about the record and not about the condition.
_BOOKKEEPING = re.compile(
    r"""
    ,?\ \b(?:with\ or\ )?(?:without|w/o)\b[^,]*
    | ,\ (?:delivered|antepartum|postpartum|unspecified\ as\ to\ episode)\b.*
    | \b(?:initial|subsequent)\ (?:encounter|episode\ of\ care).* | ,\ sequela$ | \bepisode\ of\ care
    | \bnot\ (?:elsewhere\ class\w+|otherwise\ specified|(?:stated|specified)\ as\b[^,]*|intractable)
    | \bnot\ having\ achieved\ remission | \bin\ (?:(?:full|partial)\ )?remission
    | \b(?:in|of|due\ to)\ (?:other\ )?(?:diseases?|conditions?|disorders?)\ classified\ elsewhere
    | \bclassified\ elsewhere
    | \b(?:of\ |at\ )?(?:other\ (?:and|or)\ )?(?:unspecified|(?:other\ )?specified|multiple|other)
      \ (?:sites?|parts?|types?|forms?|organisms?|causes?|origin|nature|trimester|severity|degree)\b(?:\ of)?
    | \b(?:site|part|type|organism|cause|stage)\ (?:unspecified|not\ specified)
    | \b(?:other\ (?:and|or)\ )?(?:unspecified|unspec|unsp|nos|nec|other|oth|specified|certain|uncomplicated)\b
    | \b(?:personal\ |past\ )?history\ of\b | \bh/o\b | \bs/p\b | \bstatus\ post\b | \bmention\ of\b
    """,
    re.VERBOSE,
)
_ASIDE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_JOINTS = re.compile(
    r"\b(?:with|due to|secondary to|caused by|complicating|complicated by|associated with|following|and)\b|[;/&+]"
)

Words = frozenset[str]


def folded(text: str) -> str:
    """Lower case, plain letters, American spelling and single spaces, less any SNOMED CT semantic tag."""
    text = " ".join(spelling.plain(text).lower().replace("_", " ").split())
    return _SEMANTIC_TAG.sub("", spelling.american(text))


def folded_lines(terms: Iterable[str]) -> list[str]:
    """The same for many tidy terms at once."""
    return spelling.american(spelling.plain("\n".join(terms)).lower()).split("\n")


def expanded(text: str) -> str:
    """With clinical shorthand written out."""
    shorthand = _abbreviations()
    return shorthand.get(f"={text}") or re.sub(r"\w+", lambda word: shorthand.get(word[0], word[0]), text)


def is_about_the_patient(text: str) -> bool:
    return not _NOT_THE_PATIENTS.search(text)


def readings(text: str) -> list[str]:
    """The title less its bookkeeping: with what it has in brackets, without that, and that alone."""
    text = re.sub(r"\(s\)|\(es\)", "", text)
    asides = [aside for aside in re.findall(r"\[([^\[\]]*)\]$", text) if len(aside) > 4]
    forms = (re.sub(r"[()\[\]]", "", text), _ASIDE.sub("", text), *asides)
    return list(dict.fromkeys(" ".join(_BOOKKEEPING.sub(" ", form).split()).strip(" ,") for form in forms))


def parts(text: str) -> list[str]:
    """The conditions of a combination title, main one first."""
    return [part for part in _JOINTS.split(text) if part.strip(" ,")]


def _tokens(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.replace("'s", "").replace("non-", "non").replace("non ", "non"))


def literal_words(text: str) -> Words:
    """The words of a folded text in the singular, whatever their order."""
    return frozenset(map(_singular, _tokens(text))) - _FILLERS


def root_words(text: str) -> Words:
    """The same, with each word reduced to its root: `renal` and `kidneys` are one."""
    return frozenset(map(root, _tokens(text.replace("malignant neoplasm", "neoplasm")))) - _FILLERS


_singular = lru_cache(maxsize=1 << 17)(spelling.singular)


@lru_cache(maxsize=1 << 17)
def root(word: str) -> str:
    if word in _FILLERS:
        return word
    same = _equivalents()
    word = same.get(word) or same.get(spelling.singular(word)) or spelling.singular(word)
    return _ENDINGS.sub("", _OTIC.sub(r"\1s\2", word))


@cache
def _equivalents() -> dict[str, str]:
    return {word: head for head, words in wording.entries("words") for word in (head, *words)}


@cache
def _abbreviations() -> dict[str, str]:
    return {short: long for short, (long,) in wording.entries("abbreviations")}
