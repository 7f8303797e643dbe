"""The work on notes that workers do: training a model, and labelling a cohort."""

import io
from pathlib import Path

from django.core.files.storage import default_storage

from mir_web.files import erase_folder
from mir_web.home import current_vocabulary, vocabulary_folder
from mir_web.jobs.models import Queue
from mir_web.jobs.steps import Work, enqueue, row_of, step
from mir_web.notes.models import Labelling, TextModel


@step(queue=Queue.MINING)
def train(work: Work[TextModel]) -> None:
    from miner.notes import compare_methods, read_labelled, save_model
    from miner.notes.sharing import describe_clusters
    from ontology.hierarchy import open_hierarchy
    from ontology.release import swap_in

    model, vocabulary = work.job, current_vocabulary()
    work.report("Reading the notes")
    paths = {part: Path(default_storage.path(model.upload_name(part))) for part in model.file_names}
    notes = {part: read_labelled(path, **model.columns, scratch=path.parent) for part, path in paths.items()}
    comparison = compare_methods(
        notes["train"],
        notes.get("test"),
        method=model.method or None,
        vocabulary=vocabulary,
        hierarchy=open_hierarchy(vocabulary, vocabulary_folder()),
        progress=work.report,
    )
    work.report("Describing the word clusters")
    clusters = describe_clusters(comparison.trainer.clusters, notes["train"], vocabulary)
    arrays = io.BytesIO()
    assert comparison.model, "k-NN alone is not offered"
    save_model(comparison.model, arrays)
    with work.finishing():
        swap_in(model.arrays_path, arrays.getvalue())
        row_of(model).update(
            training_notes=len(comparison.training),
            test_notes=len(comparison.test),
            remarks=comparison.remarks,
            results=comparison.records,
            stored_method=comparison.model.method.name,
            clusters=clusters,
        )
        enqueue(forget_notes, model)


@step(queue=Queue.MINING)
def forget_notes(work: Work[TextModel]) -> None:
    """A step of its own, so that the notes outlast a killed training and are gone once the model is done."""
    erase_folder(work.job.upload_folder)


@step(queue=Queue.MINING)
def label(work: Work[Labelling]) -> None:
    from miner.notes import add_labels, load_model
    from mir_web.notes.storing import store_labels

    labelling, stage = work.job, "Labelling the notes"
    work.report(stage)
    with labelling.model.arrays_path.open("rb") as file:
        model = load_model(file, current_vocabulary())
    contents = add_labels(
        labelling.cohort.load(), model, labelling.name, lambda done, total: work.report(stage, done, total)
    )
    store_labels(work, contents)
