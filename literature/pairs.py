"""Pairs of concepts as people give them: by id or name, alone or in a file."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ontology.decoding import text_of
from ontology.errors import MirError
from ontology.vocabulary import Vocabulary

# Some hundred thousand pairs, which is hours of judging.
MAX_FILE_BYTES = 50_000_000
_SEPARATORS = "\t,;|"
# Room for a title and notes above the header.
_LINES_BEFORE_HEADER = 30


class UnknownConceptError(MirError):
    """No MeSH descriptor has this id or name."""


class PairsFileError(MirError):
    """The file does not hold columns `a` and `c`."""


def find_concept(vocabulary: Vocabulary, text: str) -> str | None:
    """The concept with this id, name or entry term, also in the plural or in British spelling."""
    if concept := vocabulary.find(text):
        return concept
    from ontology.tagger import tagger_for

    text = text.strip()
    whole = (each for each in tagger_for(vocabulary).mentions(text) if each.end - each.start == len(text))
    return next((mention.concept for mention in whole), None)


def require_concept(vocabulary: Vocabulary, text: str) -> str:
    if concept := find_concept(vocabulary, text):
        return concept
    near = "; ".join(map(vocabulary.name, vocabulary.suggest(text, 3)))
    hint = f" Did you mean: {near}?" if near else " Give a heading, an entry term or an id such as D006973."
    raise UnknownConceptError(f"“{text}” is not a MeSH concept.{hint}")


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The cells of columns `a` and `c`, from delimited text or JSON Lines."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise PairsFileError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    text = text_of(content) or ""
    try:
        return list(_from_json_lines(text) if text.lstrip().startswith("{") else _from_table(text))
    except (csv.Error, PairsFileError) as error:
        raise PairsFileError(f"{path.name}: {error}.") from None


def _from_json_lines(text: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                record = {key.lower(): value for key, value in json.loads(line).items()}
                yield str(record["a"] or "").strip(), str(record["c"] or "").strip()
            except (ValueError, KeyError, AttributeError, RecursionError):
                raise PairsFileError(f"line {number} is not a JSON object with `a` and `c`") from None


def _from_table(text: str) -> Iterator[tuple[str, str]]:
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:_LINES_BEFORE_HEADER]):
        for separator in _SEPARATORS:
            header = [cell.strip().lower() for cell in next(_rows([line], separator), [])]
            if "a" in header and "c" in header:
                return _below(header, _rows(lines[start + 1 :], separator), start + 2)
    raise PairsFileError("no header names the columns `a` and `c`")


def _rows(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _below(header: list[str], rows: Iterable[list[str]], first: int) -> Iterator[tuple[str, str]]:
    a, c = header.index("a"), header.index("c")
    for number, row in enumerate(rows, start=first):
        cells = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
        if any(cells[len(header) :]):
            raise PairsFileError(
                f"row {number} has more cells than the header. Quote names that hold a comma"
            )
        if (cells[a] or cells[c]) and (cells[a].lower(), cells[c].lower()) != ("a", "c"):
            yield cells[a], cells[c]
