from django.core.files.uploadedfile import SimpleUploadedFile

from miner.extracts import Mapping
from mir_web.cohorts.actions import upload_cohort
from mir_web.jobs.runner import run_here
from mir_web.notes.actions import train_model
from tests.notes.invented import as_csv, invented_notes

WARD = invented_notes(150, seed=3)


def upload(rows, **options):
    return SimpleUploadedFile("notes.csv", as_csv(rows, **options))


def trained_model(owner, rows=None, method="svm"):
    model = train_model(owner=owner, train=upload(rows or invented_notes(150)), method=method)
    run_here(model, wait=False)
    assert model.status == "done", model.message
    return model


def noted_cohort(owner, keep_notes=True):
    file = upload([(number, text) for number, (text, _) in enumerate(WARD)], header=("patient_id", "note"))
    cohort = upload_cohort(files=[file], owner=owner, name="Ward", mapping=Mapping(keep_notes=keep_notes))
    run_here(cohort, wait=False)
    assert cohort.status == "done", cohort.message
    return cohort
