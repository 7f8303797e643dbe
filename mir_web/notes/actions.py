"""Everything that makes, uses or deletes a text model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from mir_web.accounts import audit
from mir_web.cohorts.models import MAX_NAME_LENGTH, Cohort
from mir_web.cohorts.uploads import name_of
from mir_web.files import erase_folder
from mir_web.jobs.models import ACTIVE, Status
from mir_web.jobs.steps import enqueue, row_of
from mir_web.notes import steps
from mir_web.notes.models import Labelling, TextModel
from ontology.errors import MirError

if TYPE_CHECKING:
    from django.contrib.auth.models import User
    from django.core.files import File


class CannotLabelError(MirError):
    """The model or the cohort is not ready for it."""


class ModelInUseError(MirError):
    """Stopping a labelling halfway would leave its cohort's visits half rewritten."""


def models_of(user: User) -> QuerySet[TextModel]:
    return TextModel.objects.filter(owner=user).defer("clusters").order_by("-pk")


def cohorts_with_notes(user: User) -> QuerySet[Cohort]:
    """Labelling reads single notes, so it is for a cohort's owner."""
    return Cohort.objects.filter(owner=user, hidden=False, status=Status.DONE, has_notes=True).order_by("-pk")


def train_model(
    *,
    owner: User,
    train: File[Any],
    test: File[Any] | None = None,
    name: str = "",
    method: str = "",
    text: str = "",
    label: str = "",
    patient: str = "",
) -> TextModel:
    """Hand the files to a worker, which deletes them when it has finished or failed."""
    files = {part: file for part, file in (("train", train), ("test", test)) if file}
    model = TextModel.objects.create(
        name=(name or name_of(train))[:MAX_NAME_LENGTH],
        owner=owner,
        file_names={part: name_of(file) for part, file in files.items()},
        columns={"text": text, "label": label, "patient": patient},
        method=method,
    )
    try:
        for part, file in files.items():
            default_storage.save(model.upload_name(part), file)
            file.close()
    except BaseException:
        erase_folder(model.folder)
        model.delete()
        raise
    with transaction.atomic():
        size = sum(file.size for file in files.values())
        audit.record(user=owner, action="upload", text_model=model.pk, files=len(files), bytes=size)
        enqueue(steps.train, model)
    model.refresh_from_db()
    return model


def delete_model(*, model: TextModel, user: User) -> None:
    """Stop any training, and remove the model with its files. Labels that it gave to cohorts stay."""
    folder = model.folder
    with transaction.atomic():
        row_of(model).select_for_update().values_list("pk").first()
        if model.labellings.filter(status__in=ACTIVE).exists():
            raise ModelInUseError("This model is labelling a cohort. Delete it when that has finished.")
        audit.record(user=user, action="delete", text_model=model.pk)
        model.steps.delete()
        model.delete()
    erase_folder(folder)


def label_cohort(*, model: TextModel, cohort: Cohort, name: str, user: User) -> Labelling:
    """Have a worker give each of the cohort's notes an item `name=label`, in place of any earlier one."""
    if model.status != Status.DONE:
        raise CannotLabelError("This model has not been trained.")
    if not cohorts_with_notes(user).filter(pk=cohort.pk).exists():
        raise CannotLabelError("This cohort holds no notes. Upload it again, and choose to keep them.")
    try:
        with transaction.atomic():
            labelling = Labelling.objects.create(model=model, cohort=cohort, name=name)
            audit.record(user=user, action="label", cohort=cohort, text_model=model.pk)
            enqueue(steps.label, labelling)
    except IntegrityError:
        raise CannotLabelError("This cohort is being labelled. Try again when that has finished.") from None
    labelling.refresh_from_db()
    return labelling
