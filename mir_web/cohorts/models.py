"""A stored cohort: who may see it, its items, and its patients and visits."""

from __future__ import annotations

import secrets
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse

from miner.extracts.mapping import Layout
from miner.privacy import MIN_PATIENTS
from mir_web.bulk import delete_rows
from mir_web.files import erase_folder
from mir_web.jobs.models import Job, Status
from ontology.items import Item, Kind, System

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User

    import miner.cohort


MAX_NAME_LENGTH = 200


class Role(models.TextChoices):
    OWNER = "owner"
    RESEARCHER = "researcher"
    REVIEWER = "reviewer"


SHARED_ROLES = [(role.value, role.label) for role in (Role.RESEARCHER, Role.REVIEWER)]


def new_salt() -> str:
    return secrets.token_hex(16)


class CohortQuerySet(models.QuerySet["Cohort"]):
    def visible_to(self, user: User | AnonymousUser) -> CohortQuerySet:
        """The cohorts that `user` owns or has been given."""
        return self._held_by(user, Role.RESEARCHER, Role.REVIEWER)

    def analysable_by(self, user: User | AnonymousUser) -> CohortQuerySet:
        """The cohorts of which `user` is the owner or a researcher."""
        return self._held_by(user, Role.RESEARCHER)

    def for_listing(self) -> CohortQuerySet:
        """Newest first, with all that `role_of` needs."""
        return self.select_related("owner").prefetch_related("memberships").order_by("-pk")

    def _held_by(self, user: User | AnonymousUser, *roles: Role) -> CohortQuerySet:
        if not user.is_authenticated:
            return self.none()
        shared = Membership.objects.filter(user=user, role__in=roles).values("cohort")
        return self.filter(models.Q(owner=user) | models.Q(pk__in=shared), hidden=False)


class Cohort(Job):
    """One extract, read and stored. Its items, visits and snapshot are whole once its status is `done`."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # Null until the first account is made, which then adopts the cohort.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="cohorts"
    )
    synthetic = models.BooleanField(default=False)
    # Set while a command is storing the cohort, and while it is being deleted.
    hidden = models.BooleanField(default=False)
    # Unset until the owner has accepted the preview of the reading.
    confirmed = models.BooleanField(default=True)
    # Mixed into the key that hashes ids, so that nobody can match patients between two cohorts.
    salt = models.CharField(max_length=32, default=new_salt, editable=False)

    # Those with a visit. `Patient` also has rows for people whom the extract lists with none.
    patient_count = models.PositiveIntegerField(default=0)
    visit_count = models.PositiveIntegerField(default=0)
    item_count = models.PositiveIntegerField(default=0)
    entry_count = models.PositiveBigIntegerField(default=0)
    sexes = models.JSONField(default=list)
    # Whether days count from 1970-01-01, or from each patient's own day 0.
    calendar = models.BooleanField(default=True)
    # Whether the snapshot keeps the text of the visits' notes.
    has_notes = models.BooleanField(default=False)

    # How the extract was read. These can quote it, so they are for the owner alone.
    file_names = models.JSONField(default=list)
    corrections = models.JSONField(default=dict)
    mapping = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    questions = models.JSONField(default=list)
    tables = models.JSONField(default=list)

    objects = CohortQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("cohorts:detail", args=[self.pk])

    @property
    def folder(self) -> str:
        """Where the cohort's files are in the default storage. All of it is deleted with the cohort."""
        return f"cohorts/{self.pk}-{self.salt[:8]}"

    @property
    def snapshot_name(self) -> str:
        return f"{self.folder}/snapshot"

    @property
    def upload_folder(self) -> str:
        return f"{self.folder}/upload"

    @property
    def stored(self) -> bool:
        """Whether its items and visits are whole, if perhaps not yet confirmed."""
        return self.status == Status.DONE or (self.status == Status.WAITING and not self.questions)

    @property
    def of_citations(self) -> bool:
        """Whether its visits are published documents, whose counts need no protection."""
        return bool(self.report.get("layout") == Layout.CITATIONS)

    @property
    def patients_word(self) -> str:
        return "documents" if self.of_citations else "patients"

    @property
    def visits_word(self) -> str:
        return "documents" if self.of_citations else "visits"

    def masks_for(self, role: Role | None) -> bool:
        """Whether small counts are withheld from an account in this role."""
        return role == Role.REVIEWER and not self.of_citations

    def erase_contents(self) -> None:
        """Remove what was read from the extract, and keep the cohort itself and its uploaded files."""
        default_storage.delete(self.snapshot_name)
        for model in (Visit, Patient, CohortItem):
            delete_rows(model.objects.filter(cohort=self))

    def clean_up_after_failure(self) -> None:
        self.erase_contents()
        # Under preview the files stay, since a corrected mapping may yet read them.
        if self.confirmed:
            erase_folder(self.upload_folder)

    def load(self) -> miner.cohort.Cohort:
        """The cohort in columns, as mining reads it."""
        from miner.extracts import load_snapshot

        with default_storage.open(self.snapshot_name) as file:
            return load_snapshot(file)

    def role_of(self, user: User | AnonymousUser) -> Role | None:
        if self.hidden or not user.is_authenticated:
            return None
        if self.owner_id == user.pk:
            return Role.OWNER
        return next((Role(each.role) for each in self.memberships.all() if each.user_id == user.pk), None)


class Sweep(Job):
    """A later visit to a cohort, to erase what an absent owner or a killed process has left behind."""

    # No foreign key: the cohort may be gone by then, and its files not.
    cohort_number = models.BigIntegerField(db_index=True)
    salt = models.CharField(max_length=32)

    def __str__(self) -> str:
        return f"sweep of cohort {self.cohort_number}"


class Membership(models.Model):
    """A cohort shared with one account."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=SHARED_ROLES)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cohort", "user"], name="one_role_per_cohort")]

    def __str__(self) -> str:
        return f"{self.role} of cohort {self.cohort_id}"


class CohortItemQuerySet(models.QuerySet["CohortItem"]):
    def shown_to(self, role: Role | None) -> CohortItemQuerySet:
        """For a reviewer, leave out rare items whose wording is the extract's own: it could name a person."""
        if role in (Role.OWNER, Role.RESEARCHER):
            return self
        return self.exclude(system__in=(System.TEXT, System.LOCAL), patients__lt=MIN_PATIENTS)


class CohortItem(models.Model):
    """One item of a cohort, with the MeSH concepts that stand for it in the literature."""

    BY_HAND = "by_hand"

    cohort = models.ForeignKey(Cohort, models.CASCADE, related_name="items", db_index=False)
    # The item's place in the snapshot, by which visits name it.
    number = models.PositiveIntegerField()
    key = models.TextField()
    system = models.CharField(max_length=16, choices=[(each.value, each.value) for each in System])
    code = models.TextField()
    label = models.TextField(blank=True)
    kind = models.CharField(max_length=16, choices=[(each.value, each.value) for each in Kind])
    visits = models.PositiveIntegerField()
    patients = models.PositiveIntegerField()
    concepts = models.JSONField(default=list)
    linked_by = models.CharField(max_length=32, blank=True)
    confidence = models.FloatField(default=0)

    objects = CohortItemQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cohort", "number"], name="one_item_per_number")]

    def __str__(self) -> str:
        return f"item {self.number} of cohort {self.cohort_id}"

    @property
    def name(self) -> str:
        return self.label or self.key

    def as_item(self) -> Item:
        return Item(self.key, System(self.system), self.code, self.label, Kind(self.kind))


class Record(models.Model):
    """A row that comes by the million. Its one index is its key, which grows in the order of loading."""

    cohort = models.ForeignKey(Cohort, models.CASCADE, db_index=False, db_constraint=False)
    # The row's place in the snapshot.
    number = models.IntegerField()
    # The keyed hash of the extract's own id, if it gave one.
    pseudonym = models.BigIntegerField(null=True)
    # An index into the cohort's `sexes`.
    sex = models.SmallIntegerField(null=True)

    class Meta:
        abstract = True


class Patient(Record):
    pk = models.CompositePrimaryKey("cohort", "number")
    birth_day = models.IntegerField(null=True)
    end_day = models.IntegerField(null=True)

    def __str__(self) -> str:
        return f"patient {self.number} of cohort {self.cohort_id}"


class Visit(Record):
    pk = models.CompositePrimaryKey("cohort", "number")
    patient_number = models.IntegerField()
    age = models.FloatField(null=True)
    day = models.IntegerField(null=True)
    # The numbers of the visit's items, separated by spaces.
    items = models.TextField()

    def __str__(self) -> str:
        return f"visit {self.number} of cohort {self.cohort_id}"

    @property
    def item_numbers(self) -> list[int]:
        return [int(number) for number in self.items.split()]
