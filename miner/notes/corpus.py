"""Texts as counts of terms. A corpus counts once, however many folds and methods read it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from miner.notes.errors import UnusableNotesError

Terms: TypeAlias = NDArray[np.str_]
Rows: TypeAlias = NDArray[np.intp] | NDArray[np.bool_]

# A longer run of letters and digits is a barcode or an encoded image.
_WORD = r"\b\p{L}[\p{L}\p{M}\d]{1,29}\b"
# Parts of the body and of a diagnosis, which scikit-learn's list takes for empty words.
_STOP_WORDS = sorted(ENGLISH_STOP_WORDS - {"back", "side", "thick", "thin", "empty", "fire", "system"})
# From this many texts on, a term that only one of them holds teaches nothing.
_MANY_TEXTS = 50


class Counts(NamedTuple):
    """`matrix[i, j]` is how often text `i` holds `terms[j]`. The terms are in ascending order."""

    terms: Terms
    matrix: sparse.csr_array

    @classmethod
    def of_lists(cls, lists: pl.Series) -> "Counts":
        """From a list of terms for each text."""
        flat = lists.explode(empty_as_null=False, keep_nulls=False)
        terms = flat.unique().sort()
        columns = flat.cast(pl.Enum(terms)).to_physical().to_numpy().astype(np.int32)
        offsets = np.append(0, np.cumsum(lists.list.len().to_numpy())).astype(np.int32)
        matrix = sparse.csr_array((np.ones(len(flat)), columns, offsets), shape=(len(lists), len(terms)))
        matrix.sum_duplicates()
        return cls(np.array(terms.to_list(), np.str_), matrix)

    @property
    def holders(self) -> NDArray[np.int64]:
        """For each term, the number of texts that hold it."""
        return np.bincount(self.matrix.indices, minlength=len(self.terms))

    def common_terms(self, limit: int | None = None) -> Terms:
        """The terms worth learning from, or the `limit` that most texts hold."""
        holders = self.holders
        usable = np.flatnonzero(holders >= (2 if self.matrix.shape[0] >= _MANY_TEXTS else 1))
        return self.terms[np.sort(usable[np.argsort(-holders[usable], kind="stable")[:limit]])]

    def of(self, terms: Terms) -> sparse.csr_array:
        """A column for each of these terms, which is empty for one that no text holds."""
        places = np.searchsorted(self.terms, terms)
        inside = np.flatnonzero(places < len(self.terms))
        known = inside[self.terms[places[inside]] == terms[inside]]
        found = self.matrix[:, places[known]]
        columns = known.astype(np.int32)[found.indices]
        return sparse.csr_array((found.data, columns, found.indptr), shape=(found.shape[0], len(terms)))

    def rewritten(self, replacements: "Counts") -> "Counts":
        """With each term `j` replaced by the terms in row `j` of `replacements`."""
        return Counts(replacements.terms, self.matrix @ replacements.matrix)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Some `rows` of a series of texts. Nothing in a text's counts depends on the other texts."""

    texts: pl.Series
    rows: NDArray[np.intp]
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: "Iterable[str] | Corpus") -> "Corpus":
        if isinstance(texts, Corpus):
            return texts
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, not one string.")
        series = pl.Series(list(texts), dtype=pl.String).fill_null("")
        return cls(series, np.arange(len(series)))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts.gather(self.rows))

    def take(self, rows: Rows) -> Self:
        return replace(self, rows=self.rows[rows])

    def counts(self, counter: Callable[..., Counts], *arguments: Hashable) -> Counts:
        """These rows of `counter(the corpus of all the texts, *arguments)`."""
        key = (counter, *arguments)
        if key not in self._kept:
            self._kept[key] = counter(replace(self, rows=np.arange(len(self.texts))), *arguments)
        terms, matrix = self._kept[key]
        return Counts(terms, matrix[self.rows])

    def edited(self, edit: Callable[[pl.Series], pl.Series]) -> "Corpus":
        """The same rows, after `edit` of the texts."""
        if edit not in self._kept:
            self._kept[edit] = Corpus(edit(self.texts), self.rows)
        edited: Corpus = self._kept[edit]
        return replace(edited, rows=self.rows)


Texts: TypeAlias = Iterable[str] | Corpus


def words_in(corpus: Corpus) -> pl.Series:
    return corpus.texts.gather(corpus.rows).str.normalize("NFKC").str.to_lowercase().str.extract_all(_WORD)


def count_words(corpus: Corpus) -> Counts:
    """Without numbers and stop words."""
    terms, matrix = Counts.of_lists(words_in(corpus))
    kept = np.flatnonzero(~np.isin(terms, _STOP_WORDS))
    return Counts(terms[kept], matrix[:, kept])


def count_pairs(corpus: Corpus) -> Counts:
    """Neighbouring words, stop words included."""
    word = pl.element()
    return Counts.of_lists(words_in(corpus).list.eval((word.shift() + " " + word).drop_nulls()))


def required(terms: Terms) -> Terms:
    if not len(terms):
        raise UnusableNotesError("The notes have no words in common. Is that the right column of text?")
    return terms


def inverse_frequencies(counts: sparse.csr_array) -> NDArray[np.float64]:
    texts, terms = counts.shape
    return np.asarray(1 + np.log((1 + texts) / (1 + np.bincount(counts.indices, minlength=terms))))


def tf_idf(counts: sparse.csr_array, inverse: NDArray[Any]) -> sparse.csr_array:
    """Rows of length 1, from the logarithms of the counts."""
    weighted = counts.astype(np.float64)
    weighted.data = (1 + np.log(weighted.data)) * inverse[weighted.indices]
    return normalize(weighted, copy=False) if all(counts.shape) else weighted
