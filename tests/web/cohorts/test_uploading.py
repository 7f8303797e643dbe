import json

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from lxml import html

from mir_web.analyses.models import Analysis
from mir_web.cohorts import uploads
from mir_web.cohorts.models import Cohort, CohortItem, Visit
from mir_web.jobs.models import Step
from mir_web.jobs.runner import run_here, run_next
from tests.web.cohorts.extracts import AMBIGUOUS, WARD, as_file, files_of, uploaded


def post(client, *files, **fields):
    reply = client.post("/api/v1/cohorts/", {"files": list(files), **fields}, format="multipart")
    assert reply.status_code == 201, reply.text
    cohort = Cohort.objects.get(pk=reply.json()["id"])
    run_here(cohort, wait=False)
    return cohort


def read_again(client, cohort, **changes):
    """Submit the correction form as a browser would, with these changes."""
    form = html.fromstring(client.get(cohort.get_absolute_url()).text).get_element_by_id("correct")
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    reply = client.post(form.action, values | changes)
    run_here(cohort, wait=False)
    return reply


def test_an_upload_over_rest_is_stored_with_no_further_step(api, owner):
    cohort = post(api(owner), as_file(WARD))
    shown = api(owner).get(f"/api/v1/cohorts/{cohort.pk}/").json()
    expected = {"name": "ward.csv", "status": "done", "patients": 2, "visits": 3, "items": 3, "entries": 4}
    assert shown.items() >= expected.items()
    assert files_of(cohort) == ["snapshot"]
    visit = api(owner).get(f"/api/v1/cohorts/{cohort.pk}/visits/?page_size=2").json()
    assert (visit["results"][0]["date"], visit["results"][0]["sex"]) == ("2020-03-01", "female")
    assert len(api(owner).get(visit["next"]).json()["results"]) == 1


def test_an_analysis_may_be_started_before_the_upload_is_read(api, owner):
    client = api(owner)
    cohort = client.post("/api/v1/cohorts/", {"files": [as_file(WARD)]}, format="multipart").json()
    options = {"cohort": cohort["id"], "source": "sample", "min_count": 1, "min_lift": 1, "min_patients": 1}
    analysis = client.post("/api/v1/analyses/", options).json()
    assert run_next(Step.objects.filter(job_model="analyses.Analysis"))
    run_here(Cohort.objects.get())
    run_here(Analysis.objects.get())
    assert client.get(f"/api/v1/analyses/{analysis['id']}/").json()["status"] == "done"


def test_related_tables_are_joined_and_none_of_their_names_names_the_cohort(api, owner):
    diagnoses = as_file("patient_id,icd10_code\n1,I10\n2,I10\n2,E11.9\n", "diagnoses.csv")
    patients = as_file("patient_id,sex\n1,F\n2,M\n", "patients.csv")
    cohort = post(api(owner), diagnoses, patients, as_file("", "empty.csv"))
    assert (cohort.status, cohort.sexes) == ("done", ["female", "male"]), cohort.message
    assert cohort.name.startswith("Extract of")


@pytest.mark.parametrize("wrap", [str, lambda text: as_file(text, "mapping.json")])
def test_a_mapping_is_taken_as_text_or_as_a_file(api, owner, wrap):
    cohort = post(api(owner), as_file(AMBIGUOUS), mapping=wrap(json.dumps({"date_order": "dmy"})))
    assert cohort.status == "done"


@pytest.mark.parametrize("mapping", ["{", "[1]", '{"colour": "red"}', '{"age": "\\u0000"}'])
def test_a_bad_mapping_is_refused_at_once(api, owner, mapping):
    body = {"files": [as_file(WARD)], "mapping": mapping}
    reply = api(owner).post("/api/v1/cohorts/", body, format="multipart")
    assert (reply.status_code, list(reply.json()["fields"])) == (400, ["mapping"])
    assert not Cohort.objects.exists()


@pytest.mark.parametrize(("text", "cause"), [(AMBIGUOUS, "date_order"), ("", "ward.csv")])
def test_an_unreadable_upload_over_rest_fails_with_its_cause_and_leaves_nothing(
    api, owner, settings, text, cause
):
    cohort = post(api(owner), as_file(text))
    assert cohort.status == "failed"
    assert cause in cohort.message
    assert str(settings.MEDIA_ROOT) not in cohort.message
    assert (files_of(cohort), Visit.objects.count(), CohortItem.objects.count()) == ([], 0, 0)


def test_a_program_can_preview_answer_and_confirm(api, owner):
    client = api(owner)
    cohort = post(client, as_file(AMBIGUOUS), preview=True)
    url = f"/api/v1/cohorts/{cohort.pk}/"
    [question] = client.get(url + "reading/").json()["questions"]
    assert client.post(url + "confirm/").status_code == 400
    assert client.put(url + "reading/", {"mapping": {question["field"]: "mdy"}}).status_code == 202
    run_here(cohort, wait=False)
    assert client.get(url + "visits/").json()["results"][0]["date"] == "2020-01-02"
    assert client.post(url + "confirm/").json()["status"] == "done"
    assert "Upload them again" in client.put(url + "reading/", {"mapping": {}}).json()["detail"]


def test_the_page_previews_the_reading_and_confirming_deletes_the_files(client, owner):
    client.force_login(owner)
    reply = client.post(reverse("cohorts:upload"), {"files": [as_file(WARD)], "name": "Ward"})
    cohort = Cohort.objects.get()
    assert "job-progress" in client.get(reply.url).text
    run_here(cohort, wait=False)
    page = client.get(reply.url).text
    assert "Essential (primary) hypertension" in page
    assert "job-progress" not in page
    assert files_of(cohort) == ["snapshot", "ward.csv"]
    client.post(reverse("cohorts:confirm", args=[cohort.pk]))
    assert "Start an analysis" in client.get(reply.url).text
    assert files_of(cohort) == ["snapshot"]


def test_the_form_pins_only_what_the_owner_changed(client, owner):
    client.force_login(owner)
    cohort = uploaded(owner, preview=True)
    read_again(client, cohort)
    assert (cohort.corrections, cohort.visit_count) == ({}, 3)
    read_again(client, cohort, sex="none")
    assert (cohort.corrections, cohort.sexes, Visit.objects.count()) == ({"sex": "none"}, [], 3)
    read_again(client, cohort, sex="")
    assert (cohort.corrections, cohort.sexes) == ({}, ["female", "male"])


def test_the_page_asks_when_two_readings_are_plausible(client, owner):
    client.force_login(owner)
    cohort = uploaded(owner, AMBIGUOUS, preview=True)
    assert "required" in read_again(client, cohort).text
    assert not cohort.stored
    read_again(client, cohort, date_order="dmy")
    assert "1 Feb 2020" in client.get(cohort.get_absolute_url()).text


def test_a_correction_that_fails_can_itself_be_corrected(client, owner):
    client.force_login(owner)
    cohort = uploaded(owner, preview=True)
    read_again(client, cohort, layout="fhir")
    assert (cohort.status, Visit.objects.count()) == ("failed", 0)
    read_again(client, cohort, layout="")
    assert (cohort.status, Visit.objects.count()) == ("waiting", 3)


@pytest.mark.parametrize(
    "name", ["../../up.csv", "<img src=x>.csv", "é" * 240 + ".csv", "a[1]*.csv", "-rf.csv", ".hidden.csv"]
)
def test_any_file_name_is_read_and_stays_text(client, api, owner, name):
    cohort = post(api(owner), as_file(WARD, name))
    assert cohort.visit_count == 3, cohort.message
    client.force_login(owner)
    for url in (cohort.get_absolute_url(), reverse("cohorts:list"), reverse("accounts:audit")):
        assert "<img src=x>" not in client.get(url).text


def test_a_null_character_in_a_column_name_does_not_break_the_preview(owner):
    cohort = uploaded(
        owner, WARD.replace("full_name", "full\x00name") + WARD.partition("\n")[2] * 50, preview=True
    )
    assert cohort.stored, cohort.message


def test_an_upload_past_the_limit_is_refused_before_it_is_read(api, owner, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 100)
    monkeypatch.delattr(uploads.TemporaryFileUploadHandler, "new_file")
    reply = api(owner).post("/api/v1/cohorts/", {"files": [as_file(WARD)]}, format="multipart")
    assert reply.status_code == 400
    assert "8 GB at most" in reply.json()["detail"]


def test_a_stranger_cannot_fill_the_disk(db):
    stranger = Client(enforce_csrf_checks=True)
    stranger.get(reverse("accounts:login"))
    assert stranger.post(reverse("cohorts:upload"), {"files": [as_file("x" * 3_000_000)]}).status_code == 400


@pytest.mark.parametrize(
    ("folder", "patients"),
    [("mimic-iv-demo-2.2/hosp", 100), ("omop-synthea27nj", 26), ("fhir-bulk-synthea-10", 13)],
)
def test_a_real_export_is_previewed_and_its_untouched_form_changes_nothing(
    client, owner, shared_data, folder, patients
):
    paths = (shared_data / "extracts" / folder).iterdir()
    client.force_login(owner)
    client.post(
        reverse("cohorts:upload"), {"files": [ContentFile(path.read_bytes(), path.name) for path in paths]}
    )
    cohort = Cohort.objects.get()
    run_here(cohort, wait=False)
    assert read_again(client, cohort).status_code == 302
    assert (cohort.status, cohort.corrections, cohort.patient_count) == ("waiting", {}, patients)
