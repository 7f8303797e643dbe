"""The bundled sample: the PMID, year and concepts of some 50,000 citations, with no text."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from pyroaring import BitMap

from literature.hierarchy import hierarchy_of
from literature.library.parts import Part, Rows
from literature.library.source import Library
from literature.mentions import offsets_of
from ontology.vocabulary import Vocabulary

SAMPLE = Path(__file__).parent.parent / "data" / "sample.npz"


@lru_cache(maxsize=2)
def open_sample(vocabulary: Vocabulary) -> Library:
    """The sample, less its mentions of descriptors that `vocabulary` lacks."""
    with np.load(SAMPLE) as stored:
        pmids, years, lengths = np.cumsum(stored["pmid_steps"]), stored["years"], stored["lengths"]
        concepts = hierarchy_of(vocabulary).positions(stored["descriptors"].tolist())[stored["concepts"]]
    known = concepts >= 0
    offsets = offsets_of(known)[offsets_of(lengths)]
    no_text = np.zeros(len(pmids), np.int64)
    rows = Rows(pmids, np.zeros(len(pmids), "S1"), years, no_text, no_text, offsets, concepts[known])
    return Library.of("sample", [Part.index(rows, len(vocabulary.ids))], [BitMap()], vocabulary)


def save_sample(rows: Rows, vocabulary: Vocabulary, path: Path = SAMPLE) -> None:
    """Stores rows that are in PMID order. Concepts go by descriptor id, so any vocabulary can open them."""
    used, concepts = np.unique(rows.concepts, return_inverse=True)
    np.savez_compressed(
        path,
        pmid_steps=np.diff(rows.keys, prepend=0),
        years=rows.years,
        lengths=np.diff(rows.offsets).astype(np.uint16),
        descriptors=np.array(vocabulary.ids)[used],
        concepts=concepts.astype(np.uint16),
    )
