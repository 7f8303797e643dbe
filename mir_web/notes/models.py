"""Text models, and the labellings of cohorts that they make."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse

from miner.notes.methods import METHODS
from mir_web.cohorts.models import MAX_NAME_LENGTH, Cohort, new_salt
from mir_web.files import erase_folder
from mir_web.jobs.models import ACTIVE, Job

MAX_ITEM_NAME_LENGTH = 50
METHOD_CHOICES = [(method.name, method.title) for method in METHODS.values()]
STORABLE_CHOICES = [(name, title) for name, title in METHOD_CHOICES if METHODS[name].storable]


class TextModel(Job):
    """The methods compared on one set of labelled notes, and the best of them. Only its owner sees it."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="text_models")
    # Keeps a new model out of a deleted one's folder, should the database reuse its number.
    salt = models.CharField(max_length=32, default=new_salt, editable=False)
    # The name of the uploaded file for "train" and, if there is one, for "test".
    file_names = models.JSONField(default=dict)
    columns = models.JSONField(default=dict)
    # Blank to compare them all.
    method = models.CharField(max_length=32, choices=STORABLE_CHOICES, blank=True)

    training_notes = models.PositiveIntegerField(null=True)
    test_notes = models.PositiveIntegerField(null=True)
    remarks = models.JSONField(default=list)
    results = models.JSONField(default=list)
    stored_method = models.CharField(max_length=32, choices=STORABLE_CHOICES, blank=True)
    clusters = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("notes:model", args=[self.pk])

    @property
    def folder(self) -> str:
        return f"notes/{self.pk}-{self.salt[:8]}"

    @property
    def upload_folder(self) -> str:
        return f"{self.folder}/upload"

    def upload_name(self, part: str) -> str:
        return f"{self.upload_folder}/{part}/{self.file_names[part]}"

    @property
    def arrays_path(self) -> Path:
        return Path(default_storage.path(f"{self.folder}/model.npz"))

    @property
    def chosen(self) -> dict[str, Any] | None:
        return next((result for result in self.results if result["chosen"]), None)

    def clean_up_after_failure(self) -> None:
        erase_folder(self.folder)


class Labelling(Job):
    """A model's labels for a cohort's notes. They become the cohort's items `name=label`."""

    model = models.ForeignKey(TextModel, models.CASCADE, related_name="labellings")
    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="labellings")
    name = models.CharField(max_length=MAX_ITEM_NAME_LENGTH)
    # Each new item's key, with its number of visits.
    items = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["cohort"], condition=models.Q(status__in=ACTIVE), name="one_labelling_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"labelling of cohort {self.cohort_id}"
