import io
import json

import numpy as np
import pytest

from miner.notes import load_model, save_model
from miner.notes.corpus import Corpus
from miner.notes.errors import UnreadableModelError
from miner.notes.methods import METHODS
from miner.notes.models import Trainer
from ontology.hierarchy import open_hierarchy
from ontology.vocabulary import bundled_vocabulary
from tests.notes.invented import invented_notes


@pytest.fixture(scope="module")
def trainer():
    texts, labels = zip(*invented_notes(30), strict=True)
    return Trainer(
        Corpus.of(texts), np.array(labels), bundled_vocabulary(), open_hierarchy(bundled_vocabulary())
    )


def archive(version=1, **arrays):
    """Version 1, written out by hand so that it stays what it was."""
    about = {"version": version, "method": "svm", "features": "words", "parameters": {}}
    plain = {"terms_": ["never", "smokes"], "idf": [1.0, 1.0], "labels": ["no", "yes"], "offsets": [0.1, 0]}
    file = io.BytesIO()
    np.savez(file, about=json.dumps(about), weights=np.eye(2), **plain | arrays)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("method", [each for each in METHODS.values() if each.storable], ids=lambda m: m.name)
def test_a_stored_model_predicts_what_it_did(trainer, method):
    model, file = trainer.fit(method, 3), io.BytesIO()
    save_model(model, file)
    loaded = load_model(io.BytesIO(file.getvalue()))
    texts = ["", "Gout and tobacco.", *(text for text, _ in invented_notes(20, seed=2))]
    assert abs(loaded.features.transform(texts) - model.features.transform(texts)).max() == 0
    assert loaded.predict(texts).tolist() == model.predict(texts).tolist()


def test_the_training_notes_are_never_stored(trainer):
    with pytest.raises(ValueError, match="never stored"):
        save_model(trainer.fit(METHODS["knn"]), io.BytesIO())


def test_version_1_opens():
    assert load_model(archive()).predict(["Smokes.", "Seen."]).tolist() == ["yes", "no"]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (archive(version=2), "later release"),
        (archive(labels=np.array([{}, {}], object)), "damaged"),
        (io.BytesIO(archive().getvalue()[:200]), "damaged"),
        (io.BytesIO(b""), "damaged"),
    ],
    ids=["newer", "holds a pickle", "cut short", "empty"],
)
def test_anything_else_is_refused(file, message):
    with pytest.raises(UnreadableModelError, match=message):
        load_model(file)
