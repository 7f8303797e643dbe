"""Finds where the data begins among a file's first rows, and whether it is a table or baskets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from miner.extracts import cells, dates, limits, names
from miner.extracts.mapping import Layout
from miner.extracts.names import Role

Rows = Sequence[Sequence[str]]

# Enough rows to tell what a column holds.
SAMPLE_ROWS = 1000
# Titles and export details above a table take fewer rows than this.
_PREAMBLE_ROWS = 30
_FEW_ROWS = 20
# A list that runs on past the last column may be this much longer than any in the sample.
_SPARE_COLUMNS = 64

_VALUE = re.compile(r"[-+]?\d[\d.,:/ -]*([eE][-+]?\d+)?|[A-Za-z]\d\d[\d.]*[A-Z-]{0,4}")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|//|%|@|```|sep=.?$")
_UNIT = re.compile(
    r"[-=_ ]+|[(\[].*[)\]]|units?|years?|yrs|days|kg|cm|mm|mg|g|m|s|%|n|count|text|[ymd/.-]{8,10}", re.I
)
_TITLE = re.compile(
    r"\b(report|export(ed)?|extract|data(set)?|list|table|values|baskets|transactions|visits|patients|cohort"
    r"|diagnoses)\b|^(symptoms|conditions)$|[a-z] (19|20)\d\d\b|:$",
    re.IGNORECASE,
)
FOOTER = re.compile(
    r"(grand |sub)?totals?( (rows|records|visits|patients|count))?[\s:=(\d.,)n]*|sum:?|```"
    r"|\(\d+ rows?( affected)?\)"
    r"|(source:|(exported|generated|printed|downloaded)(:| on| by| at| from)) .{0,80}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Frame:
    """The data starts at row `start`. Baskets have no `columns`.

    They may each begin with their own id, and have a column of remarks at place `remarks`.
    """

    start: int
    columns: tuple[str, ...] | None
    has_ids: bool = False
    remarks: int | None = None

    def items(self, row: Sequence[str]) -> Sequence[str]:
        return (
            row[self.has_ids :]
            if self.remarks is None
            else [*row[self.has_ids : self.remarks], *row[self.remarks + 1 :]]
        )


def find_frame(rows: Rows, file_name: str, layout: Layout | None) -> Frame:
    """`rows` hold stripped cells."""
    place = named_header(rows)[1]
    if place is not None:
        start = place + 1 + _is_units_row(rows[place + 1 : place + 2])
        columns = _columns(rows[place], rows[start:], file_name)
        return Frame(start, None if layout is Layout.BASKET else columns)
    start = _preamble_length(rows)
    body = [row for row in rows[start:] if any(row) and not FOOTER.fullmatch(row[0])]
    if layout is not Layout.BASKET and len(body) > 1:
        if _is_unnamed_header(body):
            start = list(rows).index(body[0], start) + 1
            return Frame(start, _columns(body[0], body[1:], file_name))
        if layout is not None or _is_headless_table(body):
            return Frame(start, _columns([""] * max(map(width, body)), body, file_name))
    while len(body) > 2 and (_is_title(body) or _is_numbering(body)):
        start = list(rows).index(body.pop(0), start) + 1
    return Frame(start, None, _begin_with_ids(body), _remarks_place(body))


def width(row: Sequence[str]) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def named_header(rows: Rows) -> tuple[int, int | None]:
    """The row that holds the most conventional column names, after the number of them."""
    best: tuple[int, int, int | None] = (0, 0, None)
    for place, row in enumerate(rows[:_PREAMBLE_ROWS]):
        filled = [cell for cell in row if cell]
        words = [cell for cell in filled if not _VALUE.fullmatch(cell)]
        if len(words) <= best[0]:
            continue
        score = sum(map(names.is_conventional, words[:200]))
        if (
            score
            and (score, len(filled)) > best[:2]
            and _heads(rows[:place], row, rows[place + 1 :], sure=score > 1)
        ):
            best = (score, len(filled), place)
            if score > 2:
                break
    return best[0], best[2]


def _heads(above: Rows, row: Sequence[str], below: Rows, *, sure: bool) -> bool:
    """A basket may hold a word such as "weight", but then its items come again in other rows."""
    filled = {cell for cell in row if cell}
    below = [other for other in below if any(other) and other != row]
    later = {cell for other in below for cell in other if cell}
    earlier = Counter(cell for other in above for cell in set(other) if cell)
    if sure:
        return 2 * len(filled & (later | earlier.keys())) < len(filled)
    if filled & later or any(count > 1 or cell in later or cell in filled for cell, count in earlier.items()):
        return False
    if not below:
        return True
    if dates.are_written_dates(row[width(row) - 1 : width(row)]) or row[0].startswith("# "):
        return False
    return 10 * sum(width(other) > width(row) for other in below) <= len(below) or _lists_items(
        row[width(row) - 1]
    )


def _lists_items(name: str) -> bool:
    generic = (names.rank(role, name) is not None for role in (Role.ANY_CODE, Role.ANY_ITEM))
    return names.item_kind(name) is not None or any(generic)


def _is_units_row(rows: Rows) -> bool:
    return any(any(row) and all(_UNIT.fullmatch(cell) for cell in row if cell) for row in rows)


def _columns(header: Sequence[str], body: Rows, file_name: str) -> tuple[str, ...]:
    """Distinct names for all the columns."""
    given = [" ".join(name.split()) for name in header[: width(header)]] or list(header)
    longest = max(map(width, body), default=0)
    if longest > len(given) and _lists_items(given[-1]):
        given += [given[-1]] * (longest - len(given) + _SPARE_COLUMNS)
    given += [""] * (len(header) - len(given))
    limits.check_size(file_name, columns=len(given))
    columns: dict[str, None] = {}
    for place, name in enumerate(given, 1):
        name = name or f"column_{place}"
        while name in columns:
            name = f"{name} {place}"
        columns[name] = None
    return tuple(columns)


def _preamble_length(rows: Rows) -> int:
    """Comments go, and so does a title: words of its own, above codes or set off by an empty row."""
    start = 0
    while start < len(rows) and (not any(rows[start]) or _COMMENT.match(rows[start][0])):
        start += 1
    filled = [place for place in range(start, len(rows)) if any(rows[place])]
    worded = [place for place in filled if 2 * _value_count(rows[place]) < sum(map(bool, rows[place]))]
    if worded == [start] and len(filled) > 2:
        is_header = width(rows[start]) >= max(map(width, rows)) and not _value_count(rows[start])
        return start if is_header else start + 1
    gap = next((place for place in range(start, min(start + 6, len(rows))) if not any(rows[place])), None)
    if gap is None or not any(map(any, rows[gap:])):
        return start
    above = {cell for row in rows[start:gap] for cell in row if cell}
    below = Counter(cell for row in rows[gap:] for cell in row if cell)
    is_worded = not all(_VALUE.fullmatch(cell) for cell in above)
    return gap + 1 if is_worded and above.isdisjoint(below) and max(below.values()) > 1 else start


def _is_title(baskets: Rows) -> bool:
    """A title's words come in no basket, and it is worded or capitalised as no item is."""
    first = [cell for cell in baskets[0] if cell]
    items = Counter(cell for row in baskets[1:] for cell in row if cell)
    if max(items.values()) < 2 or not {cell.casefold() for cell in first}.isdisjoint(
        map(str.casefold, items)
    ):
        return False
    is_one_phrase = len(first) == 1 or first[-1][-4:].isdigit() or not any(" " in item for item in items)
    if is_one_phrase and _TITLE.search(" ".join(first)) and not _value_count(first[:1]):
        return True
    is_capitalised = first[0].istitle() or (first[0][0].isupper() and " " in first[0])
    stands_out = min(items.values()) > 1 or not any(item[0].isupper() for item in items)
    return len(first) == 1 and is_capitalised and stands_out and not any(map(str.istitle, items))


def _is_numbering(baskets: Rows) -> bool:
    """pandas and R head the columns of ragged baskets 0, 1, 2 or V1, V2, V3."""
    first = [cell for cell in baskets[0] if cell]
    prefix = first[0].rstrip("01")
    numberings = ([f"{prefix}{number + start}" for number in range(len(first))] for start in (0, 1))
    later = {cell for row in baskets[1:] for cell in row[not baskets[0][0] :] if cell}
    is_alike = all(re.fullmatch(rf"{re.escape(prefix)}\d\d?", cell) for cell in later)
    is_widest = width(baskets[0]) >= max(map(width, baskets))
    return len(first) > 1 and first in numberings and is_widest and later.isdisjoint(first) and not is_alike


def _remarks_place(baskets: Rows) -> int | None:
    """A column of remarks has its heading at the end of the first basket."""
    place = width(baskets[0]) - 1 if baskets else 0
    is_heading = place and names.is_for_remarks(baskets[0][place])
    return place if is_heading and not any(baskets[0][place] in row for row in baskets[1:]) else None


def _value_count(row: Sequence[str]) -> int:
    return sum(bool(_VALUE.fullmatch(cell)) or cells.is_missing(cell) for cell in row if cell)


def _is_unnamed_header(rows: Rows) -> bool:
    """Names that follow no convention show by standing above values of another sort."""
    header, body = [cell for cell in rows[0] if cell], rows[1:]
    values = Counter(cell for row in body for cell in row if cell)
    if len(header) < 2 or len(set(header)) < len(header) or max(map(width, body)) > width(rows[0]):
        return False
    if any(cell in values for cell in header):
        return False
    if cells.are_flags(value for value in values if not cells.is_missing(value)):
        return True
    if any(_VALUE.fullmatch(cell) for cell in header):
        return False
    columns = [[cell for cell in column if cell] for column in zip(*body, strict=False)]
    if any(column and all(_VALUE.fullmatch(cell) for cell in column) for column in columns):
        return True
    return (
        _is_rectangular(rows)
        and all(2 * len(set(column)) <= len(column) for column in columns)
        and len(values) > len(header) + 1
    )


def _is_rectangular(rows: Rows) -> bool:
    return len(set(map(width, rows))) == 1 and width(rows[0]) > 1


def _is_headless_table(rows: Rows) -> bool:
    """Baskets hold no column of dates, and none of ids that each run over a few rows."""
    if not _is_rectangular(rows):
        return False
    columns = list(zip(*rows, strict=False))[: width(rows[0])]
    if any(dates.are_written_dates(column) for column in columns):
        return True
    runs = [first for first, _ in groupby(columns[0])]
    apart = set(runs).isdisjoint(cell for column in columns[1:] for cell in column)
    return (
        apart
        and _count_up(runs)
        and len(rows) / 50 < len(runs) < len(rows)
        and _stand_apart(runs, columns[1])
    )


def _begin_with_ids(rows: Rows) -> bool:
    firsts = [row[0] for row in rows]
    others = Counter(cell for row in rows for cell in row[1:] if cell)
    if not _count_up(firsts) or not set(firsts).isdisjoint(others) or max(others.values(), default=0) < 2:
        return False
    return _stand_apart(firsts, others)


def _stand_apart(ids: Sequence[str], items: Iterable[str]) -> bool:
    """In a few baskets of numbered items, the first items may count up by chance."""
    return len(ids) >= _FEW_ROWS or not all(cell.isdigit() and len(cell) < 4 for cell in (*ids, *items))


def _count_up(values: Sequence[str]) -> bool:
    """Whether the values are like 1, 2, 3 or T007, T009, T010."""
    matches = [match for value in values if (match := re.fullmatch(r"(\D*)(\d{1,18})", value))]
    if len(matches) < max(len(values), 3) or len({match[1] for match in matches}) > 1:
        return False
    return all(int(one[2]) < int(other[2]) for one, other in pairwise(matches))
