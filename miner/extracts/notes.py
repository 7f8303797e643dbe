"""Turns a column of notes into the conditions that they affirm."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl

from miner.extracts import arrays
from miner.extracts.arrays import Indexes
from miner.extracts.catalogue import Catalogue
from miner.extracts.coding import Entries
from miner.extracts.scanning import Cells
from ontology.items import Kind, System

if TYPE_CHECKING:
    from ontology.tagger import Tagger
    from ontology.vocabulary import Vocabulary

# A vocabulary, or how to open one should the extract turn out to hold notes.
VocabularySource: TypeAlias = "Vocabulary | Callable[[], Vocabulary] | None"

# Two patients may both have "No complaints", but a longer note that comes twice is a copy.
_LONGEST_STOCK_PHRASE = 200


def copies(notes: Cells) -> Indexes:
    """The rows that repeat an earlier note word for word."""
    is_long = (notes.texts.str.len_chars() > _LONGEST_STOCK_PHRASE).to_numpy()[notes.values]
    return notes.rows.compress(is_long & ~pl.Series(notes.values).is_first_distinct().to_numpy())


@lru_cache(maxsize=1)
def _tagger(vocabulary: "Vocabulary") -> "Tagger":
    from ontology.tagger import Tagger

    return Tagger(vocabulary)


def note_entries(notes: Cells, catalogue: Catalogue, source: VocabularySource) -> Entries:
    from ontology.negation import affirmed_conditions
    from ontology.vocabulary import open_vocabulary

    vocabulary = source() if callable(source) else source or open_vocabulary(None)
    tagger = _tagger(vocabulary)
    owners, parts = [], []
    for number, text in enumerate(notes.texts):
        for concept in sorted(affirmed_conditions(tagger, text)):
            owners.append(number)
            parts.append(catalogue.add(Kind.CONDITION, System.MESH, concept, vocabulary.name(concept)))
    found = np.array(owners, np.int32), np.array(parts, np.int32)
    rows, items = arrays.expand(notes.rows, notes.values, *found, len(notes.texts))
    is_written = (notes.texts.str.strip_chars() != "").to_numpy()
    return Entries(rows, items, notes.rows[is_written[notes.values]])
