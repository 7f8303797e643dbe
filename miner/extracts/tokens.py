"""Splits the distinct cells of a column into the single codes or texts that they list."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from miner.extracts import cells, systems
from miner.extracts.arrays import Indexes
from miner.extracts.catalogue import plain_text

_CODE = r"[A-Za-z]{0,3}\d[\w.*†+-]*"
_LIST_OF_CODES = rf"""^[\[{{(]?(?:[\s;|,/'"]*(?:{_CODE}|NA|NULL|nan|None|\?|-\d))*[\s;|,'"]*[\]}})]?$"""


@dataclass(frozen=True)
class Tokens:
    """Cell `owners[k]` lists `texts[parts[k]]`. A text is None where a spreadsheet has destroyed it."""

    owners: Indexes
    parts: Indexes
    texts: list[str | None]
    weights: Indexes

    @property
    def words(self) -> Counter[str]:
        """How often each text occurs, without those that stand for nothing."""
        words: Counter[str] = Counter()
        for text, weight in zip(self.texts, self.weights.tolist(), strict=True):
            if text and weight and not cells.is_missing(text):
                words[text] += weight
        return words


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
        parts = text.str.replace(r"^[\[{](.*)[\]}]$", "${1}").str.split(separator)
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
