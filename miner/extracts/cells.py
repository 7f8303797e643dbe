"""What a cell's text means: missing, yes or no, a number, an id."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

import polars as pl

MISSING = frozenset(
    {"", "?", ".", "-", "--", "-----", "null", "na", "n/a", "nan", "nat", "none", "<na>", "\\n", "(null)"}
    | {"missing", "unknown", "blank", "not applicable", "-1", "-7", "-8", "-9", "-99", "-0009", "-9.0"}
    | {"#n/a", "#value!", "#ref!", "#div/0!", "#name?"}
)
YES = frozenset(
    {"1", "1.0", "1,0", "1.00", "1e+00", "y", "yes", "t", "true", "x", "✓", "present", "checked"}
    # Doses of a drug that was given.
    | {"steady", "up", "down"}
)
NO = frozenset({"0", "0.0", "0,0", "0.00", "0e+00", "n", "no", "f", "false", "absent", "unchecked"})

EXPONENT = r"^\d(?:[.,]\d+)?[eE]\+\d{1,2}$"
# A spreadsheet shows a number of twelve digits or more as 1.24171E+14, and saves it so.
_FIRST_ROUNDED_EXPONENT = 11


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


def answer(text: str) -> bool | None:
    """Whether the text says yes or no, if it says either."""
    word = unicodedata.normalize("NFKC", text).strip().casefold().removesuffix(".")
    return True if word in YES else False if word in NO else None


def are_flags(values: Iterable[str]) -> bool:
    return all(answer(value) is not None for value in values)


def are_yes(texts: pl.Series) -> pl.Series:
    def read(distinct: pl.Series) -> pl.Series:
        return pl.Series([answer(text or "") for text in distinct], dtype=pl.Boolean)

    return by_distinct(texts, read).fill_null(False)


def written_out(text: str) -> str | None:
    """`1e+05` as `100000`, other text as it is, and None for a number whose last digits are lost."""
    if not re.match(EXPONENT, text):
        return text
    number = Decimal(text.replace(",", "."))
    digits = len(number.as_tuple().digits)
    return None if number.adjusted() >= max(_FIRST_ROUNDED_EXPONENT, digits) else f"{number.normalize():f}"


def without_thousands(texts: pl.Series) -> pl.Series:
    """`4,019` as `4019`, where a spreadsheet has so written every long number of a column of codes."""
    is_grouped = texts.str.contains(r"^[1-9]\d{0,2}(?:[,.' \xa0\u202f]\d{3})+$")
    if not is_grouped.any():
        return texts
    # 401,250 may be two codes, and is so for certain beside 401,38.
    is_telling = texts.filter(is_grouped).str.contains(r"^\d\d?\D").any()
    if not is_telling or texts.filter(~is_grouped).str.contains(r"^\d+[,. ]\d").any():
        return texts
    return texts.str.replace_all(r"\D", "").zip_with(is_grouped, texts)


def tidy(text: pl.Expr) -> pl.Expr:
    """Lower case, in plain characters, with null for what is missing."""
    text = text.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return pl.when(~text.is_in([word for word in MISSING if not word[1:2].isdigit()])).then(text)


def number(text: pl.Expr) -> pl.Expr:
    """A finite number, with a decimal point or comma; anything else is null."""
    text = text.str.replace(r"^(-?[1-9]\d{0,2}),(\d{3}\.\d+)$", "${1}${2}").str.replace(
        ",", ".", literal=True
    )
    value = text.cast(pl.Float64, strict=False)
    return pl.when(value.is_finite()).then(value)


def numbers(texts: pl.Series) -> pl.Series:
    return by_distinct(texts, lambda distinct: evaluate(distinct, lambda text: number(tidy(text))))


def evaluate(texts: pl.Series, meaning: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    return texts.to_frame("text").select(meaning(pl.col("text"))).to_series()


def by_distinct(texts: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply `read` to each distinct text once: a column of millions has few."""
    if not isinstance(texts.dtype, pl.Categorical):
        texts = texts.cast(pl.Categorical(pl.Categories.random()))
    assert isinstance(texts.dtype, pl.Categorical)
    return read(texts.dtype.categories.to_series()).gather(texts.to_physical())
