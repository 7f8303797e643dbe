"""A cohort's items and visits, as each role may see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet, Sum

from miner.privacy import MIN_PATIENTS
from mir_web.cohorts.models import Cohort, CohortItem, Patient, Role, Visit
from mir_web.cohorts.pseudonyms import pseudonyms
from mir_web.disclosure import is_small
from mir_web.home import current_vocabulary

EPOCH = date(1970, 1, 1)
UNLINKED = Q(concepts=[])
# Links below this are the linker's weaker guesses, and the first to check.
SURE = 0.7
SHOWN = {
    "linked": ~UNLINKED,
    "unlinked": UNLINKED,
    "uncertain": ~UNLINKED & Q(confidence__lt=SURE),
    "corrected": Q(linked_by=CohortItem.BY_HAND),
}


@dataclass(frozen=True)
class Summary:
    cohort: Cohort
    role: Role | None
    patients: int | None = None
    visits: int | None = None
    items: int | None = None
    entries: int | None = None


@dataclass(frozen=True)
class Concept:
    id: str
    name: str


@dataclass(frozen=True)
class ShownItem:
    number: int
    key: str
    system: str
    code: str
    label: str
    kind: str
    visits: int | None
    patients: int | None
    concepts: list[Concept]
    linked_by: str
    confidence: float


@dataclass(frozen=True)
class ShownVisit:
    number: int
    patient: int
    age: float | None
    sex: str | None
    date: date | None
    day: int | None
    items: list[CohortItem]


def shown_count(cohort: Cohort, role: Role | None, count: int, *, among: int | None = None) -> int | None:
    """None where a reviewer would learn of a small group: those counted, or the rest."""
    groups = (count, 0 if among is None else among - count)
    return None if cohort.masks_for(role) and any(map(is_small, groups)) else count


def summarise(cohort: Cohort, user: User | AnonymousUser) -> Summary:
    role = cohort.role_of(user)
    if not cohort.stored or shown_count(cohort, role, cohort.patient_count) is None:
        return Summary(cohort, role)
    # Less the entries of the items listed, the total would give those of the rare ones.
    entries = None if cohort.masks_for(role) else cohort.entry_count
    items = shown_count(cohort, role, cohort.item_count)
    return Summary(cohort, role, cohort.patient_count, cohort.visit_count, items, entries)


def linked_share(cohort: Cohort) -> float | None:
    """The share of entries whose item has a concept."""
    linked = cohort.items.exclude(UNLINKED).aggregate(entries=Sum("visits"))["entries"] or 0
    return linked / cohort.entry_count if cohort.entry_count else None


def find_items(cohort: Cohort, role: Role, *, search: str = "", show: str = "") -> QuerySet[CohortItem]:
    """The commonest first. Reviewers get no rare item: even its place in the list would tell its count."""
    items = cohort.items.filter(SHOWN.get(show, Q())).order_by("-visits", "number")
    if cohort.masks_for(role):
        items = items.filter(patients__gte=MIN_PATIENTS)
    for word in search.split():
        items = items.filter(Q(key__icontains=word) | Q(label__icontains=word))
    return items if cohort.stored else items.none()


def show_items(cohort: Cohort, role: Role, items: Iterable[CohortItem]) -> list[ShownItem]:
    return [
        ShownItem(
            number=item.number,
            key=item.key,
            system=item.system,
            code=item.code,
            label=item.label,
            kind=item.kind,
            visits=shown_count(cohort, role, item.visits, among=cohort.visit_count),
            patients=shown_count(cohort, role, item.patients, among=cohort.patient_count),
            concepts=named_concepts(item),
            linked_by=item.linked_by,
            confidence=item.confidence,
        )
        for item in items
    ]


def named_concepts(item: CohortItem) -> list[Concept]:
    """A concept that the current vocabulary has dropped goes by its id."""
    vocabulary = current_vocabulary()
    return [Concept(each, vocabulary.name(each) if vocabulary.find(each) else each) for each in item.concepts]


def find_visits(cohort: Cohort, *, extract_id: str = "") -> QuerySet[Visit]:
    """All visits, or those of the patient or visit that had this id in the extract."""
    visits = Visit.objects.filter(cohort=cohort).order_by("number")
    if extract_id:
        [hashed] = pseudonyms(cohort, [extract_id])
        patients = Patient.objects.filter(cohort=cohort, pseudonym=hashed).values("number")
        visits = visits.filter(Q(pseudonym=hashed) | Q(patient_number__in=patients))
    return visits if cohort.stored else visits.none()


def sample_visits(cohort: Cohort, size: int) -> list[ShownVisit]:
    """Visits from all through the extract, since its first rows are often unlike the rest."""
    numbers = {cohort.visit_count * index // size for index in range(size)}
    return show_visits(cohort, list(find_visits(cohort).filter(number__in=numbers)))


def show_visits(cohort: Cohort, visits: Sequence[Visit]) -> list[ShownVisit]:
    held = {number for visit in visits for number in visit.item_numbers}
    items = {item.number: item for item in cohort.items.filter(number__in=held)}
    return [
        ShownVisit(
            number=visit.number,
            patient=visit.patient_number,
            age=None if visit.age is None else round(visit.age, 2),
            sex=None if visit.sex is None else cohort.sexes[visit.sex],
            date=EPOCH + timedelta(visit.day) if cohort.calendar and visit.day is not None else None,
            day=None if cohort.calendar else visit.day,
            items=[items[number] for number in visit.item_numbers],
        )
        for visit in visits
    ]
