import io
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from miner.extracts import assembly
from miner.synthetic import generate_cohort
from mir_web import bulk
from mir_web.accounts import audit
from mir_web.cohorts import actions, browsing, storing
from mir_web.cohorts.models import Cohort, CohortItem, Patient, Sweep, Visit
from mir_web.jobs.models import Step
from mir_web.jobs.runner import run_here, run_next
from tests.web.cohorts.extracts import WARD, as_file, files_of, uploaded


class Killed(BaseException):
    """Stands for the death of the process: no handler of errors runs."""


def die_at_visits(monkeypatch):
    def insert(model, rows, transaction):
        bulk.insert_rows(model, rows, transaction)
        if model is Visit:
            raise Killed

    monkeypatch.setattr(storing, "BATCH_ROWS", 2)
    monkeypatch.setattr(storing, "insert_rows", insert)


def let_time_pass():
    Step.objects.update(due=timezone.now())
    while run_next(Step.objects.all()):
        pass


def rows():
    return [model.objects.count() for model in (Cohort, CohortItem, Patient, Visit)]


def test_rows_and_snapshot_say_what_the_cohort_says_across_batches(owner, monkeypatch):
    monkeypatch.setattr(storing, "BATCH_ROWS", 97)
    monkeypatch.setattr(bulk, "ROWS_PER_STATEMENT", 10)
    made = generate_cohort(500, seed=2, items=120)
    cohort = actions.store_cohort(cohort=made, name="made", owner=owner)
    baskets = made.transactions.to_baskets()
    visits = browsing.show_visits(cohort, list(browsing.find_visits(cohort)))
    assert [[item.key for item in visit.items] for visit in visits] == baskets
    assert [visit.patient for visit in visits] == made.visits["patient"].to_list()
    assert cohort.load().transactions.to_baskets() == baskets
    assert Patient.objects.count() == len(made.patients)
    for item in cohort.items.all():
        holders = [visit.patient for visit in visits if item in visit.items]
        assert (item.visits, item.patients) == (len(holders), len(set(holders)))


def test_no_id_and_no_unmapped_column_is_stored(owner):
    cohort = uploaded(owner)
    stored = str([list(model.objects.values()) for model in apps.get_models()])
    assert "J45.909" in stored
    assert not [text for text in ("MRN-", "ENC-", "Quillfeather") if text in stored]
    assert files_of(cohort) == ["snapshot"]
    assert cohort.load().patient_ids is None


def test_an_id_finds_its_visits_but_its_hash_differs_by_cohort_and_by_key(owner, settings):
    first, _ = uploaded(owner), uploaded(owner)
    assert Patient.objects.values("pseudonym").distinct().count() == 4
    found = {
        text: browsing.find_visits(first, extract_id=text).count() for text in ("MRN-7001", "ENC-3", "x")
    }
    assert found == {"MRN-7001": 2, "ENC-3": 1, "x": 0}
    settings.SECRET_KEY = "another installation"
    assert not browsing.find_visits(first, extract_id="MRN-7001")


def test_a_reading_killed_half_way_shows_nothing_and_then_stores_each_row_once(owner, api, monkeypatch):
    cohort = actions.upload_cohort(files=[as_file(WARD)], owner=owner)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        die_at_visits(patch)
        run_here(cohort)
    assert Visit.objects.count() == 2
    for part in ("visits", "items"):
        assert api(owner).get(f"/api/v1/cohorts/{cohort.pk}/{part}/").json()["results"] == []
    let_time_pass()
    assert Cohort.objects.get().status == "done"
    assert rows() == [1, 3, 2, 3]
    assert files_of(cohort) == ["snapshot"]


def test_files_are_unpacked_where_deleting_the_upload_reaches_them(owner, monkeypatch):
    def assemble(*arguments):
        contents = assembly.assemble(*arguments)
        while_reading.extend(files_of(cohort))
        return contents

    while_reading, packed = [], io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ward.csv", WARD)
    cohort = actions.upload_cohort(files=[ContentFile(packed.getvalue(), "ward.zip")], owner=owner)
    monkeypatch.setattr("miner.extracts.reading.assemble", assemble)
    run_here(cohort)
    assert set(while_reading) > {"ward.zip"}
    assert files_of(cohort) == ["snapshot"]


def test_a_command_killed_half_way_shows_nothing_and_is_swept_away(owner, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        die_at_visits(patch)
        patch.setattr(actions, "erase_cohort", lambda cohort: None)
        actions.store_cohort(cohort=generate_cohort(20, seed=1, items=120), name="half", owner=owner)
    half = Cohort.objects.get()
    assert not Cohort.objects.visible_to(owner)
    let_time_pass()
    assert (rows(), files_of(half)) == ([0, 0, 0, 0], [])


def test_a_cohort_deleted_while_it_is_stored_leaves_nothing(owner, monkeypatch):
    def insert(model, rows, transaction):
        if model is Visit:
            actions.delete_cohort(cohort=cohort, user=owner)
        bulk.insert_rows(model, rows, transaction)

    cohort = actions.upload_cohort(files=[as_file(WARD)], owner=owner)
    monkeypatch.setattr(storing, "insert_rows", insert)
    run_next(cohort.steps)
    assert (rows(), files_of(cohort)) == ([0, 0, 0, 0], [])


def test_a_preview_that_nobody_confirms_is_deleted_with_its_files(owner):
    kept, abandoned = uploaded(owner, preview=True), uploaded(owner, preview=True)
    actions.confirm_reading(cohort=kept)
    assert not run_next(Step.objects.all())
    assert files_of(abandoned) == ["snapshot", "ward.csv"]
    let_time_pass()
    assert list(Cohort.objects.all()) == [kept]
    assert (files_of(kept), files_of(abandoned)) == (["snapshot"], [])
    assert not Sweep.objects.exists()


def test_deleting_removes_every_row_and_file_of_that_cohort_alone(owner, reviewer, analysis, monkeypatch):
    monkeypatch.setattr(bulk, "BATCH_ROWS", 1000)
    other = uploaded(owner)
    actions.delete_cohort(cohort=analysis.cohort, user=owner)
    assert rows() == [1, 3, 2, 3]
    assert (files_of(analysis.cohort), files_of(other)) == ([], ["snapshot"])
    assert not any(model.objects.exists() for model in apps.get_app_config("analyses").get_models())
    event = audit.events_for(owner).first()
    assert (event.action, event.cohort_name) == ("delete", "General hospital")


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own to vacuum")
@pytest.mark.django_db(transaction=True)
def test_a_deleted_cohorts_text_is_gone_from_the_database_file(owner):
    def on_disk():
        database = Path(connection.settings_dict["NAME"])
        return b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*")).lower()

    cohort = uploaded(owner, "visit_id,complaint\n1,bitten by a quokka\n1,fever\n2,fever\n")
    assert b"quokka" in on_disk()
    actions.delete_cohort(cohort=cohort, user=owner)
    assert b"quokka" not in on_disk()


def test_a_cohort_with_no_owner_goes_to_the_first_account_whenever_it_is_made(db):
    made = generate_cohort(20, seed=1, items=120)
    actions.store_cohort(cohort=made, name="before", owner=None)
    first, second = User.objects.create_user("zeta"), User.objects.create_user("alpha")
    actions.store_cohort(cohort=made, name="after", owner=None)
    assert Cohort.objects.visible_to(first).count() == audit.events_for(first).count() == 2
    assert not Cohort.objects.visible_to(second)
