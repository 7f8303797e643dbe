"""Other ways to write a term: natural word order, singular and plural, British spelling."""

import re
import unicodedata
from functools import cache

_BRITISH = {
    "hem": "haem",
    "emia": "aemia",
    "emic": "aemic",
    "edema": "oedema",
    "esophag": "oesophag",
    "estrogen": "oestrogen",
    "estradiol": "oestradiol",
    "tumor": "tumour",
    "labor": "labour",
    "behavior": "behaviour",
    "color": "colour",
    "rrhea": "rrhoea",
    "pnea": "pnoea",
    "pediatr": "paediatr",
    "orthoped": "orthopaed",
    "anesth": "anaesth",
    "paresth": "paraesth",
    "gynec": "gynaec",
    "celiac": "coeliac",
    "cesar": "caesar",
    "fecal": "faecal",
    "feces": "faeces",
    "goiter": "goitre",
    "fiber": "fibre",
    "ization": "isation",
    "ized": "ised",
}
_AMERICAN = {british: american for american, british in _BRITISH.items()}
_AMERICAN_PARTS = re.compile(
    r"\bhem(?!i)|(?:tumor|labor|color)(?=s?\b)|"
    + "|".join(_BRITISH.keys() - {"hem", "tumor", "labor", "color"})
)
_BRITISH_PARTS = re.compile("|".join(_AMERICAN))


def british(lower_case: str) -> str:
    return _AMERICAN_PARTS.sub(lambda part: _BRITISH[part[0]], lower_case)


def american(lower_case: str) -> str:
    return _BRITISH_PARTS.sub(lambda part: _AMERICAN[part[0]], lower_case)


def uninverted(term: str) -> str:
    """`Leukemia, Myeloid, Acute` is `Acute Myeloid Leukemia`."""
    return " ".join(reversed(term.split(", ")))


def singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "shes")) else word[:-1]


def plural(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeou":
        return word[:-1] + "ies"
    return word if word.endswith(("s", "x", "sh")) or not word[-3:].isalpha() else word + "s"


@cache
def plain_letter(character: str) -> str:
    """One ASCII character for any other: `é` is `e`, a curly quote is straight, a dash is a hyphen."""
    if character in "’ʼ′`":  # noqa: RUF001
        return "'"
    if unicodedata.category(character) == "Pd":
        return "-"
    base = unicodedata.normalize("NFKD", character)[0]
    return base if base.isascii() else "x" if character.isalpha() else ";"


def plain(text: str) -> str:
    """The text in ASCII, character for character, so that positions in it hold for the original."""
    return text if text.isascii() else re.sub(r"[^\x00-\x7f]", lambda found: plain_letter(found[0]), text)
