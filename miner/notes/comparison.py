"""Compares the methods. Scales and the winner are chosen on the training notes, before the test is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from miner.notes.corpus import Corpus, Terms
from miner.notes.errors import UnusableNotesError
from miner.notes.labelled import FOLDS, LabelledNotes
from miner.notes.methods import METHODS, Features, Method
from miner.notes.models import Model, Trainer
from miner.notes.scores import Scorer
from ontology.hierarchy import Hierarchy, open_hierarchy
from ontology.vocabulary import Vocabulary, bundled_vocabulary

# A typical concept has a fifth of the top PageRank, so these make its word weigh 1.06 to 3 times as much.
SCALES = (0.3, 1.0, 3.0, 10.0)
# With no test notes, two folds of five are set aside: the 60/40 split of Prasath and O'Reilly.
_TEST_FOLDS = 2
# Once this many notes have been held out, more folds would hardly change the choice.
_ENOUGH_HELD_OUT = 5000

Progress = Callable[[str, int, int], None]


class Candidate(NamedTuple):
    method: Method
    scale: float = 0


@dataclass(frozen=True, eq=False)
class Comparison:
    """`records` has one for each method. The rows and columns of a record's `confusion` are its `labels`."""

    records: list[dict[str, Any]]
    training: LabelledNotes
    test: LabelledNotes
    # What the user should know of the notes. No remark quotes one.
    remarks: list[str]
    # The best of the methods that can be stored. Notes that were set aside have gone back into it.
    model: Model | None
    trainer: Trainer


def compare_methods(
    training: LabelledNotes,
    test: LabelledNotes | None = None,
    *,
    method: str | None = None,
    vocabulary: Vocabulary | None = None,
    hierarchy: Hierarchy | None = None,
    progress: Progress = lambda stage, completed, total: None,
) -> Comparison:
    """Every method, or one beside its baseline. Without `test`, 40% of the patients are set aside for it."""
    left_out, set_aside = training.left_out, test is None
    training, test = _split(training, test)
    vocabulary = vocabulary or bundled_vocabulary()
    corpus = Corpus.of(training.texts + test.texts)
    is_test = np.arange(len(corpus)) >= len(training)
    trainer = Trainer(
        corpus.take(~is_test), training.labels, vocabulary, hierarchy or open_hierarchy(vocabulary)
    )

    asked = (
        [METHODS[name] for name in (METHODS[method].baseline, method) if name] if method else METHODS.values()
    )
    accuracies = _cross_validated(
        trainer, training, [each for one in asked for each in _candidates(one)], progress
    )
    tuned = [max(_candidates(each), key=accuracies.__getitem__) for each in asked]
    # Among equals the earlier wins, so a method is chosen over its baseline only if it did better.
    ranked = sorted(tuned, key=lambda each: (each.method.name == method, accuracies[each]), reverse=True)
    kept = next((each for each in ranked if each.method.storable), None)

    predictions, model = {}, None
    for done, candidate in enumerate(tuned):
        progress("Testing", done, len(tuned))
        fitted = trainer.fit(*candidate)
        predictions[candidate.method.name] = fitted.predict(corpus.take(is_test))
        model = fitted if candidate == kept else model
    if kept and set_aside:
        everything = replace(trainer, corpus=corpus, labels=np.append(training.labels, test.labels))
        model = everything.fit(*kept)
    scorer = Scorer(test.labels, test.patients, training.labels)
    records = [_record(each, each == ranked[0], accuracies[each], predictions, scorer) for each in tuned]
    return Comparison(records, training, test, _remarks(left_out, training, test), model, trainer)


def _split(training: LabelledNotes, test: LabelledNotes | None) -> tuple[LabelledNotes, LabelledNotes]:
    if test is None:
        set_aside = training.folds() < _TEST_FOLDS
        training, test = training.take(~set_aside), training.take(set_aside)
    _, patients = np.unique(training.labels[np.unique(training.patients)], return_counts=True)
    if (patients >= 2).sum() < 2:
        raise UnusableNotesError(
            "There is too little to learn from. Two labels need the notes of two patients each, besides "
            "those that are set aside for the test."
        )
    test = test.apart_from(training)
    if not len(test):
        raise UnusableNotesError(
            "Every test note is also a training note. Give other notes, or none, and MIR sets some aside."
        )
    if not np.isin(test.labels, training.labels).any():
        raise UnusableNotesError("No test note has a label that the training notes have.")
    return training, test


def _remarks(left_out: dict[str, int], training: LabelledNotes, test: LabelledNotes) -> list[str]:
    remarks = [
        f"Left out {count:,} {part} row{'s' * (count > 1)}: {reason}."
        for part, reasons in (("training", left_out), ("test", test.left_out))
        for reason, count in reasons.items()
    ]
    if unlearned := int((~np.isin(test.labels, training.labels)).sum()):
        remarks.append(f"Test notes whose label no training note has, which count as errors: {unlearned:,}.")
    if known := test.frame["patient"].is_in(training.frame["patient"].implode()).sum():
        remarks.append(
            f"Test notes of patients who also have training notes, which flatters scores: {known:,}."
        )
    return remarks


def _candidates(method: Method) -> list[Candidate]:
    weighted = method.features in (Features.LSA_F1, Features.LSA_F2)
    return [Candidate(method, scale) for scale in SCALES] if weighted else [Candidate(method)]


def _cross_validated(
    whole: Trainer, notes: LabelledNotes, candidates: list[Candidate], progress: Progress
) -> dict[Candidate, float]:
    folds = notes.folds()
    held_out_before = np.cumsum(np.bincount(folds)) - np.bincount(folds)
    used = min(FOLDS, int((held_out_before < _ENOUGH_HELD_OUT).sum()))
    right = dict.fromkeys(candidates, 0)
    for fold in range(used):
        out = folds == fold
        trainer = replace(whole, corpus=whole.corpus.take(~out), labels=whole.labels[~out])
        for done, candidate in enumerate(candidates, fold * len(candidates)):
            progress("Cross-validating", done, used * len(candidates))
            predicted = trainer.fit(*candidate).predict(whole.corpus.take(out))
            right[candidate] += int((predicted == whole.labels[out]).sum())
    return {candidate: count / int((folds < used).sum()) for candidate, count in right.items()}


def _record(
    candidate: Candidate, chosen: bool, cross_validated: float, predictions: dict[str, Terms], scorer: Scorer
) -> dict[str, Any]:
    method, predicted = candidate.method, predictions[candidate.method.name]
    gain: dict[str, Any] = dict.fromkeys(("gain", "gain_low", "gain_high"))
    if method.baseline:
        gain = scorer.gain(predicted, predictions[method.baseline]).fields("gain")
    return {
        "method": method.name,
        "chosen": chosen,
        **scorer.accuracy(predicted).fields("accuracy"),
        **scorer.macro_f1(predicted).fields("macro_f1"),
        "baseline": method.baseline,
        **gain,
        "cv_accuracy": cross_validated,
        "scale": candidate.scale or None,
        "labels": scorer.labels.tolist(),
        "confusion": scorer.confusion(predicted),
    }
