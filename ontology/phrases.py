"""Reduces a label to what it asserts: ICD's bookkeeping words go, and the rest become comparable words."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from ontology import spelling, wording

Words = frozenset[str]

_FILLERS = frozenset("of the in to an on by at for and or with due from s as its affecting".split())  # noqa: SIM905

# Endings that only change a word's part of speech: hypotension, hypotensive.
_ENDING = re.compile(
    r"(?<=\w{4})(?:at(?:ion|ed|ing|ous)|ic(?:al|ity)?|ion(?:al)?|ive|ing|ism|ous|ity|ness"
    r"|ia|al|ar|ed|is|us|um|[aeiy])$"
)
# Fibrotic goes with fibrosis, and asthmatic with asthma.
_ADJECTIVES = (("matic", "ma"), ("otic", "osis"), ("static", "stasis"), ("etic", "esia"), ("lytic", "lysis"))
# Words whose root belongs to something else: Periodic Disease is no disease of a period.
_INDIVISIBLE = frozenset(
    ["periodic", "cellulite", "cellulitis", "general", "organism", "organic", "falling", "stressed"]
)

_SEMANTIC_TAG = re.compile(
    r"\s*\((?:disorder|finding|situation|procedure|morphologic abnormality|event|person|product|substance"
    r"|regime/therapy|observable entity|clinical drug|medicinal product|qualifier value)\)$"
)

# A label about someone else, or about something that the patient does not have.
_NOT_THE_PATIENTS = re.compile(
    r"""
    ^(?:no|not|denies|denied|negative\ for|without|r/o|rule\ out|free\ of|suspected|possible)\b
    | ^(?:mother|father|parents?|sister|brother|sibling)s?\ (?:has|have|had|with|died)\b
    | \b(?:not\ (?:present|found|seen)|denied|excluded|risk|prevention)$
    | \b(?:family\ history|fh|fhx|ruled\ out|screening|exposure\ to|contact\ with\ (?:and|or)|carrier
        |susceptibility\ to|need\ for\ prophylactic|vaccination\ (?:against|not)|for\ immunization
        |observation\ (?:for|and)|at\ risk|risk\ of|prophylaxis|prophylactic|fear\ of\ developing)\b
    """,
    re.VERBOSE,
)

# What a title adds about the record, or rules out, and does not say about the condition.
_BOOKKEEPING = re.compile(
    r"""
    (?=[,\ ]|\b[a-z]) (?:
    ,?\ \b(?:with\ or\ )?(?:without|with\ no|w/o|except|excluding|other\ than
      |not\ (?:of|resulting|due|involving))\b[^,]*
    | ,\ (?:delivered(?!\ by)|antepartum|postpartum\ condition|unspecified\ as\ to\ episode)\b.*
    | ,\ (?:tubercle\ bacilli|bacteriological\ or\ histological)\b.*
    | \b(?:initial|subsequent)\ (?:encounter|episode\ of\ care).* | ,\ sequela$ | \bepisode\ of\ care
    | \bnot\ (?:elsewhere\ class\w+|otherwise\ specified|(?:stated|specified)\ (?:as|whether)\b[^,]*
      |intractable)
    | \bunspecified\ (?:as|whether)\b[^,]*
    | \bnot\ having\ achieved\ remission | \bin\ (?:(?:full|partial)\ )?remission
    | \b(?:in|of|as\ the\ cause\ of)\ (?:other\ )?(?:diseases?|conditions?|disorders?)\ classified\ elsewhere
    | \bclassifi(?:ed|able)\ elsewhere | \bpresenting\ hazards\ to\ health
    | \b(?:of\ |at\ )?(?:other\ (?:and|or)\ )?(?:unspecified|(?:other\ )?specified|multiple|other)
      \ (?:sites?|parts?|types?|forms?|organisms?|causes?|origin|nature|trimester|severity|degree)\b(?:\ of)?
    | \b(?:site|part|type|organism|cause|stage)\ (?:unspecified|not\ specified)
    | \b(?:other\ (?:and|or)\ )?(?:unspecified|unspec|unsp|nos|nec|other|oth
      |specified|certain|uncomplicated)\b
    | \b(?:personal\ |past\ )?history\ of\b | \bpersonal\ history\b | \bh/o\b | \bs/p\b | \bstatus\ post\b
    | \bmention\ of\b | \b(?:bilateral|unilateral)\b )
    """,
    re.VERBOSE,
)
# What a status code puts around the drug, device or operation that it records.
_STATUS = re.compile(
    r"^(?:long[- ]term (?:current )?use of|presence of|encounter for|attention to|dependence on) | status$"
)
_WORD = re.compile(r"[a-z0-9]+")
_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")
_CAUSES = r"with|in|due to|secondary to|caused by|complicating|complicated by|associated with|following|after"
_HEAD = re.compile(rf" (?:{_CAUSES}) ")
_JOINT = re.compile(rf" (?:{_CAUSES}|and) |[;/&+]|, ")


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
    spelt_out = re.sub(r"(?<![(\[])\b\w+", lambda word: shorthand.get(word[0], word[0]), text)
    return shorthand.get(f"={text}") or shorthand.get(text.removesuffix("s")) or spelt_out


def is_about_the_patient(text: str) -> bool:
    return not _NOT_THE_PATIENTS.search(text)


def readings(text: str) -> list[str]:
    """The title less its bookkeeping: with what it has in brackets, without that, and so on."""
    text = re.sub(r"\(e?s\)", "", text)
    synonyms = [aside for aside in re.findall(r"\[([^\[\]]*)\]$", text) if len(aside) > 4]
    forms = (re.sub(r"[()\[\]]", "", text), _ASIDE.sub("", text), text.replace("-", ""), *synonyms)
    cleaned = [" ".join(_BOOKKEEPING.sub(" ", form).split()).strip(" ,") for form in dict.fromkeys(forms)]
    return list(dict.fromkeys([*cleaned, _STATUS.sub("", cleaned[0])]))


def head(text: str) -> str:
    """What a title is about, before any cause or company: `anemia` in "anemia in chronic kidney disease"."""
    return _HEAD.split(text, maxsplit=1)[0]


def parts(text: str) -> list[str]:
    """The conditions of a combination title, in order."""
    return [part for part in _JOINT.split(text) if part.strip(" ,")]


def _tokens(text: str) -> list[str]:
    return _WORD.findall(text.replace("'s", "").replace("non-", "non").replace("non ", "non"))


def literal_words(text: str) -> Words:
    """The words of a folded text in the singular, whatever their order."""
    return frozenset(map(_singular, _tokens(text))) - _FILLERS


def root_words(text: str) -> Words:
    """The same, with each word reduced to its root: `renal` and `kidneys` are one."""
    return frozenset(map(root, _tokens(text.replace("malignant neoplasm", "neoplasm")))) - _FILLERS


_singular = lru_cache(maxsize=1 << 17)(spelling.singular)


@lru_cache(maxsize=1 << 17)
def root(word: str) -> str:
    if word in _FILLERS or word in _INDIVISIBLE:
        return word
    same = _equivalents()
    word = same.get(word) or same.get(spelling.singular(word)) or spelling.singular(word)
    for adjective, noun in _ADJECTIVES:
        if word.endswith(adjective) and len(word) > len(adjective) + 2:
            word = word.removesuffix(adjective) + noun
    return _ENDING.sub("", word)


@lru_cache(maxsize=1 << 17)
def compound_parts(word_root: str) -> Words | None:
    """The roots of the plain words in a Greek or Latin compound: `nephropathy` is kidney and disease."""
    for ending, meaning in _compound_endings():
        if word_root.endswith(ending) and len(word_root) > len(ending) + 1:
            start = word_root.removesuffix(ending).removesuffix("o")
            return frozenset([root(_compound_starts().get(start, start)), meaning])
    return None


@cache
def _compound_endings() -> list[tuple[str, str]]:
    listed = wording.entries("word_parts")
    # An ending is rooted as part of a word, so it is given some letters to follow.
    return [(root(f"xxxx{p[1:]}")[4:], root(word)) for word, forms in listed for p in forms if p[0] == "-"]


@cache
def _compound_starts() -> dict[str, str]:
    return {form: word for word, forms in wording.entries("word_parts") for form in forms}


@cache
def _equivalents() -> dict[str, str]:
    return {word: first for first, words in wording.entries("words") for word in (first, *words)}


@cache
def _abbreviations() -> dict[str, str]:
    return {short: long for short, (long,) in wording.entries("abbreviations")}
