"""Ages and sexes, however they are coded."""

import polars as pl

from miner.extracts import cells
from miner.extracts.dates import DAYS_PER_YEAR, days_per_unit
from miner.extracts.names import squash

FEMALE, MALE = "female", "male"
# A larger age is a code for "unknown", or comes from a date of birth shifted to hide it.
OLDEST_AGE = 125
# HIPAA's safe harbour puts everyone over 89 in one group.
HIDDEN_AGE = 90.0

_NUMBER = r"(\d+(?:[.,]\d+)?)"
# The unit codes of the National Hospital Discharge Survey, and the first letters of the words.
_YEARS_PER = {"1": 1.0, "2": 1 / 12, "3": 1 / DAYS_PER_YEAR, "y": 1.0, "a": 1.0, "m": 1 / 12}
_YEARS_PER |= {"w": 7 / DAYS_PER_YEAR, "d": 1 / DAYS_PER_YEAR, "h": 1 / 24 / DAYS_PER_YEAR}
# 8532 and 8507 are OMOP's concepts.
_SEX_WORDS = dict.fromkeys(("f", "female", "woman", "women", "w", "girl", "weiblich", "8532"), FEMALE)
_SEX_WORDS |= dict.fromkeys(("m", "male", "man", "men", "boy", "männlich", "8507"), MALE)
_NO_SEX = r"^(u|un|unk|unknown.*|not .*|undisclosed|declined|-\d+)$"


def read_ages(texts: pl.Series, name: str, units: pl.Series | None = None) -> pl.Series:
    """Years. A band gives its middle, `> 89` gives 90 and `<1` a half."""
    ages = cells.by_distinct(texts, lambda distinct: cells.evaluate(distinct, _age))
    if units is not None:
        ages *= cells.by_distinct(units, lambda distinct: cells.evaluate(distinct, _years_per)).fill_null(1.0)
    elif days := days_per_unit(name):
        ages *= days / DAYS_PER_YEAR
    plausible = ages.is_between(0, OLDEST_AGE)
    return pl.select(pl.when(plausible).then(ages).cast(pl.Float32)).to_series()


def _age(text: pl.Expr) -> pl.Expr:
    text = cells.tidy(text)
    low = cells.number(text.str.extract(_NUMBER))
    high = cells.number(text.str.extract(rf"\d\s*(?:-|–|to|, )\s*<?{_NUMBER}"))
    unit = _years_per(text.str.extract(r"\d\s*(y|m|w|d|h)")).fill_null(1.0)
    worded = (
        pl.when(high.is_not_null())
        .then((low + high) / 2)
        .when(text.str.contains(r"^(<|under|less)"))
        .then(low / 2)
        .when(text.str.contains(r"^(>[^=]|over)"))
        .then(low + 1)
        .otherwise(low)
    )
    # A spreadsheet turns the band 10-19 into Oct-19, which says nothing reliable.
    is_age = ~text.str.contains(r"^#|^[a-z]{3}-\d|\d-[a-z]{3}$|\d[-/]\d+[-/]\d")
    return pl.coalesce(cells.number(text), pl.when(is_age).then(worded * unit))


def _years_per(text: pl.Expr) -> pl.Expr:
    return cells.tidy(text).str.slice(0, 1).replace_strict(_YEARS_PER, default=None, return_dtype=pl.Float64)


def read_sexes(texts: pl.Series, name: str) -> pl.Series:
    """`female` and `male` where the extract says which is which, and otherwise its own codes."""
    words = _SEX_WORDS
    if squash(name).endswith(MALE):
        yes, no = (FEMALE, MALE) if squash(name).endswith(FEMALE) else (MALE, FEMALE)
        words = dict.fromkeys(cells.YES, yes) | dict.fromkeys(cells.NO, no)

    def sex(text: pl.Expr) -> pl.Expr:
        text = cells.tidy(text).str.strip_chars_end(".").str.replace(r"^(\d+)([.,]0+)?(e\+0+)?$", "${1}")
        return pl.when(~text.str.contains(_NO_SEX)).then(text.replace(words))

    return cells.by_distinct(texts, lambda distinct: cells.evaluate(distinct, sex))
