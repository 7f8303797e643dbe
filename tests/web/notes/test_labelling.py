from collections import Counter

import pytest
from django.urls import reverse

from miner.options import MiningOptions
from miner.search import mine_rules
from mir_web.cohorts.actions import delete_cohort
from mir_web.cohorts.models import Membership, Role, Visit
from mir_web.jobs.runner import run_here
from mir_web.notes import storing
from mir_web.notes.actions import label_cohort
from mir_web.notes.models import Labelling
from tests.notes.invented import invented_notes
from tests.web.notes.made import WARD, noted_cohort, trained_model


def ask(client, model, cohort, name="smoking"):
    return client.post(f"/api/v1/text-models/{model.pk}/labellings/", {"cohort": cohort.pk, "name": name})


def labelled(model, cohort, name="smoking"):
    labelling = label_cohort(model=model, cohort=cohort, name=name, user=model.owner)
    run_here(labelling, wait=False)
    cohort.refresh_from_db()
    return labelling


def baskets(cohort):
    """The visits' items, once the database and the snapshot are seen to agree."""
    contents, keys = cohort.load(), dict(cohort.items.values_list("number", "key"))
    rows = [
        [keys[n] for n in visit.item_numbers]
        for visit in Visit.objects.filter(cohort=cohort).order_by("number")
    ]
    assert rows == list(map(list, contents.transactions.to_baskets()))
    counts = Counter(key for row in rows for key in row)
    assert counts == +Counter(dict(cohort.items.values_list("key", "visits")))
    assert (cohort.item_count, cohort.entry_count) == (len(keys), counts.total())
    return rows


def test_a_label_becomes_an_item_that_is_mined(api, client, owner, model, ward):
    before = baskets(ward)
    assert ask(api(owner), model, ward).status_code == 201
    run_here(Labelling.objects.get(), wait=False)
    ward.refresh_from_db()
    truth = dict(WARD)
    assert baskets(ward) == [
        [*row, f"smoking={truth[note]}"] for row, note in zip(before, ward.load().notes, strict=True)
    ]
    (found,) = api(owner).get(f"/api/v1/text-models/{model.pk}/labellings/").json()["results"]
    assert found["items"][0] == {"key": "smoking=current", "visits": 50}
    rules = mine_rules(ward.load(), MiningOptions(min_count=11, min_lift=1.5, max_length=2)).frame
    assert (["smoking=current"], ["D004646"]) in rules.select("antecedent", "consequent").rows()
    client.force_login(owner)
    assert "smoking=former" in client.get(reverse("notes:label", args=[model.pk])).text


def test_labelling_again_replaces_the_labels_of_that_name_alone(owner, model, ward):
    labelled(model, ward)
    labelled(model, ward, "tobacco")
    coarser = trained_model(
        owner, [(text, "never" if label == "never" else "ever") for text, label in invented_notes(60)]
    )
    assert labelled(coarser, ward).items == [
        {"key": "smoking=never", "visits": 50},
        {"key": "smoking=ever", "visits": 100},
    ]
    counts = Counter(key for row in baskets(ward) for key in row)
    assert (counts["smoking=current"], counts["smoking=ever"], counts["tobacco=current"]) == (0, 100, 50)


def test_a_labelling_that_was_cut_short_is_made_good_by_the_next(model, ward, monkeypatch):
    swap_in = storing.swap_in
    with monkeypatch.context() as patch:
        patch.setattr(storing, "swap_in", lambda *args: (swap_in(*args), 1 / 0))
        assert labelled(model, ward).status == "failed"
    assert labelled(model, ward, "tobacco").status == "done"
    assert all(len([key for key in row if "=" in key]) == 2 for row in baskets(ward))


def test_what_cannot_be_labelled_is_refused(api, owner, outsider, model, ward):
    assert "holds no notes" in ask(api(owner), model, noted_cohort(owner, keep_notes=False)).json()["detail"]
    assert "name" in ask(api(owner), model, ward, "a=b").json()["fields"]
    theirs = trained_model(outsider, invented_notes(30))
    assert ask(api(outsider), theirs, ward).status_code == 404
    Membership.objects.create(cohort=ward, user=outsider, role=Role.RESEARCHER)
    assert ask(api(outsider), theirs, ward).status_code == 403
    assert ask(api(owner), model, ward).status_code == 201
    assert "being labelled" in ask(api(owner), model, ward).json()["detail"]
    assert api(owner).delete(f"/api/v1/text-models/{model.pk}/").status_code == 400


def test_a_cohort_deleted_meanwhile_leaves_no_file(owner, model, ward, monkeypatch, settings):
    store = storing.store_labels
    monkeypatch.setattr(
        storing, "store_labels", lambda *args: (delete_cohort(cohort=ward, user=owner), store(*args))
    )
    with pytest.raises(Labelling.DoesNotExist):
        labelled(model, ward)
    assert not (settings.MEDIA_ROOT / ward.folder).exists()


def test_a_reviewer_never_sees_a_rare_label(owner, ward):
    rows = [(text, "rare" if "Gout" in text and "Quit" in text else "usual") for text, _ in WARD]
    labelled(trained_model(owner, rows * 3, "phrases"), ward, "kind")
    assert 0 < ward.items.get(key="kind=rare").patients < 11
    assert [item.key for item in ward.items.shown_to(Role.REVIEWER) if "=" in item.key] == ["kind=usual"]
