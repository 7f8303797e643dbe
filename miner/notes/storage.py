"""A trained model as a NumPy archive of plain arrays. Reading one runs no code from it."""

import json
import zipfile
import zlib
from typing import IO, Any

import numpy as np

from miner.notes.clusters import WordClusters
from miner.notes.concepts import ConceptFeatures
from miner.notes.errors import UnreadableModelError
from miner.notes.lsa import OntologyWeightedLSA
from miner.notes.methods import METHODS
from miner.notes.models import Linear, Model
from miner.notes.words import Phrases, Words
from ontology.vocabulary import Vocabulary

# Rises with any change to what is stored, or to how a text becomes terms.
VERSION = 1

# Each kind of features: its transformer, the parameters that `transform` reads, and what `fit` learns.
_FEATURES: dict[str, tuple[type, tuple[str, ...], tuple[str, ...]]] = {
    "words": (Words, (), ("terms_",)),
    "phrases": (Phrases, (), ("terms_",)),
    "concepts": (ConceptFeatures, (), ("terms_", "blocks_", "idf_")),
    "clusters": (WordClusters, ("keep_words",), ("terms_", "clusters_")),
    "lsa": (OntologyWeightedLSA, ("formula", "scale"), ("terms_", "idf_", "importance_", "components_")),
}


def save_model(model: Model, file: IO[bytes]) -> None:
    if not isinstance(model.classifier, Linear):
        raise ValueError("A k-NN model is its training notes, and is never stored.")
    kind = next(name for name, (transformer, *_) in _FEATURES.items() if type(model.features) is transformer)
    _, parameters, learned = _FEATURES[kind]
    about = {
        "version": VERSION,
        "method": model.method.name,
        "features": kind,
        "parameters": {name: getattr(model.features, name) for name in parameters},
    }
    arrays: dict[str, Any] = {name: getattr(model.features, name) for name in learned} | vars(
        model.classifier
    )
    if model.idf is not None:
        arrays["idf"] = model.idf
    np.savez_compressed(file, about=json.dumps(about), **arrays)


def load_model(file: IO[bytes], vocabulary: Vocabulary | None = None) -> Model:
    """`vocabulary` tags the texts for a model that uses concepts. It may be a later release."""
    try:
        with np.load(file, allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].item())
            if about["version"] > VERSION:
                raise UnreadableModelError(
                    "This model was stored by a later release of MIR. Upgrade to use it."
                )
            transformer, _, learned = _FEATURES[about["features"]]
            features = (
                transformer(vocabulary)
                if transformer is ConceptFeatures
                else transformer(**about["parameters"])
            )
            for name in learned:
                setattr(features, name, arrays[name])
            classifier = Linear(arrays["labels"], arrays["weights"], arrays["offsets"])
            return Model(METHODS[about["method"]], features, arrays.get("idf"), classifier)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise UnreadableModelError("The stored model is damaged. Train it again.") from None
