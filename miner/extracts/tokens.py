"""Splits the distinct cells of a column into the single codes or texts that they list."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from miner.extracts import cells, systems
from miner.extracts.arrays import Indexes
from miner.extracts.catalogue import plain_text
from ontology import codes
from ontology.items import System

# Codes that were complete in their year and have been divided since are no more than this share of entries.
_RETIRED_SHARE = 0.1

_CODE = r"[A-Za-z]{0,3}\d[\w.*†+-]*"
_LIST_OF_CODES = rf"""^[\[{{(]?(?:[\s;|,/'"]*(?:{_CODE}|NA|NULL|nan|None|\?|-\d))*[\s;|,'"]*[\]}})]?$"""


@dataclass(frozen=True)
class Tokens:
    """Cell `owners[k]` lists `texts[parts[k]]`. A text is None where a spreadsheet has destroyed it."""

    owners: Indexes
    parts: Indexes
    texts: list[str | None]
    weights: Indexes


def split(texts: pl.Series, counts: Indexes, *, separator: str | None, are_codes: bool) -> Tokens:
    """`counts` says how often each of `texts` occurs. Codes are split wherever they stand apart."""
    text = pl.col("text")
    frame = texts.to_frame("text").with_row_index("cell").with_columns(text.str.strip_chars())
    if are_codes:
        frame = frame.with_columns(
            text.str.normalize("NFKC")
            .str.replace(r'^="(.*)"$', "${1}")
            .str.replace(r"^([VE]?\d{1,3}),(\d\d?(?:[eE]\+\d+)?)$|^(\d),(\d+[eE]\+\d+)$", "${1}${3}.${2}${4}")
        )
    parts = text.str.split(separator or "\0")
    if are_codes and separator != "\0":
        listed = text.str.extract_all(r"""[^\s;|,/'"\[\]{}()]+""")
        parts = pl.when(text.str.contains(_LIST_OF_CODES)).then(listed).otherwise(parts)
    elif separator and separator != "\0":
        parts = text.str.replace(r'^[\[{](.*)[\]}]$|^"([^"]*)"$', "${1}${2}").str.split(separator)
    frame = frame.with_columns(parts.alias("text")).explode("text", empty_as_null=True)
    categories = pl.Categories.random()
    encoded = frame["text"].fill_null("").cast(pl.Categorical(categories))
    owners, numbers = (
        frame["cell"].to_numpy().astype(np.int32),
        encoded.to_physical().to_numpy().astype(np.int32),
    )
    found = [_cleaned(each or "", are_codes) for each in categories.to_series()]
    weights = np.bincount(numbers, counts[owners], len(found)).astype(np.int64)
    return Tokens(owners, numbers, _without_float_points(found) if are_codes else found, weights)


def _cleaned(text: str, is_code: bool) -> str | None:
    text = plain_text(text)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1].replace('""', '"').strip()
    if is_code and (named := systems.CODE_WITH_NAME.match(text)):
        return named[1]
    return cells.written_out(text)


def _without_float_points(texts: list[str | None]) -> list[str | None]:
    """A program that took undotted codes for numbers writes 4019.0, and then 311.0 is 311 too."""
    dotted = [text for text in texts if text and "." in text and not cells.is_missing(text)]
    all_floats = all(text.endswith(".0") for text in dotted) and any(len(text) > 5 for text in dotted)
    pattern = re.compile(r"(?<=^)(\d+)\.0$" if all_floats else r"^(\d{4,})\.0$")
    return [text and pattern.sub(r"\1", text) for text in texts]


def with_zeros_restored(tokens: Tokens) -> tuple[Tokens, int]:
    """Undo what a spreadsheet does to undotted ICD-9 codes, and count the entries that it touched.

    In a column of complete codes with no leading zero anywhere, 389 is not the category of hearing loss but
    0389, septicemia. A code that could have lost one zero or two is damaged.
    """
    held = zip(tokens.texts, tokens.weights.tolist(), strict=True)
    weights = {text: weight for text, weight in held if text and weight and text[0].isdigit()}
    total = sum(weights.values())
    is_undotted = all(text.isascii() and text.isdigit() and text[0] != "0" for text in weights)
    if not is_undotted or 2 * sum(weight for text, weight in weights.items() if len(text) > 3) <= total:
        return tokens, 0
    readings = {
        text: [zeros + text for zeros in ("0", "00") if _is_complete(zeros + text)]
        for text in weights
        if not _is_complete(text)
    }
    # Where headings are in use, a short code is just one of them.
    headings = [
        text for text, found in readings.items() if not found or text[:3] in systems.COMMON_CATEGORIES
    ]
    if sum(weights[text] for text in headings) > _RETIRED_SHARE * total:
        return tokens, 0
    restored = {
        text: found[0] if len(found) == 1 else None
        for text, found in readings.items()
        if text not in headings
    }
    texts = [restored.get(text, text) if text else text for text in tokens.texts]
    return replace(tokens, texts=texts), sum(weights[text] for text in restored)


def _is_complete(digits: str) -> bool:
    """Whether ICD-9 lists the undotted code, and none below it."""
    if not 3 <= len(digits) <= 5 or not _is_listed(digits):
        return False
    return len(digits) == 5 or not any(_is_listed(f"{digits}{last}") for last in range(10))


def _is_listed(digits: str) -> bool:
    return codes.is_known(System.ICD9, f"{digits[:3]}.{digits[3:]}".rstrip("."))
