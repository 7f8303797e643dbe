import json

import pytest
from django.urls import reverse

from miner.notes.methods import METHODS
from mir_web.jobs.runner import run_here
from mir_web.notes.models import TextModel
from tests.notes.invented import invented_notes
from tests.web.notes.made import trained_model, upload

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def stored_files(settings):
    return lambda model: [
        path.name for path in (settings.MEDIA_ROOT / model.folder).rglob("*") if path.is_file()
    ]


def post(client, **data):
    reply = client.post("/api/v1/text-models/", data, format="multipart")
    assert (reply.status_code, reply.json()["status"]) == (201, "queued")
    return TextModel.objects.get(pk=reply.json()["id"])


def test_the_api_compares_every_method_and_keeps_no_note(api, owner, stored_files):
    rows = [*invented_notes(59), ("Mr Quibble smokes.", "current")]
    model = post(api(owner), train=upload(rows), test=upload(invented_notes(30, seed=1)))
    run_here(model, wait=False)
    found = api(owner).get(f"/api/v1/text-models/{model.pk}/").json()
    assert (found["status"], found["training_notes"], found["test_notes"]) == ("done", 60, 30)
    assert [each["method"] for each in found["results"]] == list(METHODS)
    assert [(each["method"], each["accuracy"]) for each in found["results"] if each["chosen"]] == [("svm", 1)]
    clusters = api(owner).get(f"/api/v1/text-models/{model.pk}/clusters/").json()["clusters"]
    assert "allopurinol" in json.dumps(clusters)
    assert stored_files(model) == ["model.npz"]
    assert "quibble" not in str(TextModel.objects.values().get()).lower()


def test_a_failure_names_its_cause_and_deletes_the_notes(api, client, owner, stored_files):
    model = post(api(owner), train=upload(invented_notes(30), header=("text", "smoker")))
    assert stored_files(model) == ["notes.csv"]
    run_here(model, wait=False)
    client.force_login(owner)
    assert "has no column “label”" in client.get(model.get_absolute_url()).text
    assert stored_files(model) == []


@pytest.mark.parametrize("trained", [False, True])
def test_deleting_removes_the_files_and_any_waiting_work(api, owner, stored_files, trained):
    model = post(api(owner), train=upload(invented_notes(30)), method="svm")
    if trained:
        run_here(model, wait=False)
    assert api(owner).delete(f"/api/v1/text-models/{model.pk}/").status_code == 204
    assert not (stored_files(model) or model.steps.exists() or TextModel.objects.exists())


def test_the_form_leads_to_progress_and_then_to_the_matrix(client, owner):
    client.force_login(owner)
    data = {
        "train": upload(invented_notes(30), header=("Letter", "Smoker")),
        "text": "letter",
        "label": "smoker",
    }
    page = client.post(reverse("notes:train"), data | {"method": "phrases"}, follow=True)
    assert "Waiting for a worker" in page.text
    run_here(model := TextModel.objects.get(), wait=False)
    assert "Confusion matrix: Telling phrases" in client.get(model.get_absolute_url()).text
    assert "Confusion matrix: Words, SVM" in client.get(model.get_absolute_url(), {"method": "svm"}).text
    assert "Telling phrases" in client.get(reverse("notes:index")).text


def test_a_label_stays_text_and_leads_to_what_shares_its_words(client, owner):
    model = trained_model(
        owner, [(text, label.replace("current", HOSTILE)) for text, label in invented_notes(300)]
    )
    client.force_login(owner)
    clusters = client.get(reverse("notes:clusters", args=[model.pk]), {"group": f"label:{HOSTILE}"})
    for page in (client.get(model.get_absolute_url()), clusters):
        assert HOSTILE not in page.text and "&lt;script&gt;" in page.text
    assert "inhaler" in {each["name"]: each["words"] for each in clusters.context["partners"]}["Emphysema"]
