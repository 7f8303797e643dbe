import pytest
from django.urls import reverse

from miner.extracts.mapping import Mapping
from mir_web.cohorts.models import Membership
from mir_web.cohorts.signals import item_relinked
from tests.web.cohorts.extracts import complaints, uploaded

HOSTILE = ["<script>alert(1)</script>", "=1+1", 'a" OR "b', "100%_'", "nul\x00led", "\\."]
AS_TEXT = Mapping(codes=("complaint",), separator="none")


@pytest.fixture
def relinked():
    keys = []

    def note(key, **_):
        keys.append(key)

    item_relinked.connect(note)
    yield keys
    item_relinked.disconnect(note)


def listed(client, cohort, **query):
    return client.get(f"/api/v1/cohorts/{cohort.pk}/items/", query).json()["results"]


def test_items_come_commonest_first_with_their_concepts(api, owner):
    first, *rest = listed(api(owner), uploaded(owner))
    assert (first["key"], first["visits"], first["patients"], len(rest)) == ("I10", 2, 1, 2)
    assert "Hypertension" in first["concepts"][0]["name"]
    assert first["linked_by"]


def test_a_correction_is_stored_and_announced_only_when_it_changes_something(api, owner, relinked):
    cohort, client = uploaded(owner), api(owner)
    url = f"/api/v1/cohorts/{cohort.pk}/items/{cohort.items.get(key='I10').number}/"
    for concepts in (["asthma", "D001249"], ["Asthma"]):
        assert client.put(url, {"concepts": concepts}).json()["concepts"] == [
            {"id": "D001249", "name": "Asthma"}
        ]
    assert relinked == ["I10"]
    assert "Asthmaa" in client.put(url, {"concepts": ["Asthmaa"]}).json()["detail"]
    client.put(url, {"concepts": []})
    for show in ("unlinked", "corrected"):
        assert [item["key"] for item in listed(client, cohort, show=show)] == ["I10"]


def test_the_page_replaces_a_concept_and_returns_to_the_same_list(client, owner):
    cohort = uploaded(owner)
    client.force_login(owner)
    url = reverse(
        "cohorts:relink", args=[cohort.pk, cohort.items.get(key="I10").number], query={"search": "I1"}
    )
    assert client.post(url, {"add": "Asthma"}).url.endswith("/items/?search=I1")
    assert cohort.items.get(key="I10").concepts == ["D001249"]


def test_a_reviewer_sees_no_rare_item_and_no_count_that_leaves_a_small_rest(api, client, owner, outsider):
    visits = [["cough", "fever"]] * 11 + [["cough"]] * 16 + [["bitten by a quokka"]] * 10
    cohort = uploaded(owner, complaints(visits), mapping=AS_TEXT)
    Membership.objects.create(cohort=cohort, user=outsider, role="reviewer")
    counts = {item["key"]: (item["visits"], item["patients"]) for item in listed(api(outsider), cohort)}
    assert counts == {"cough": (None, None), "fever": (11, 11)}
    assert listed(api(outsider), cohort, search="quokka") == []
    assert listed(api(owner), cohort, search="quokka")[0]["visits"] == 10
    # All entries less those listed would be the rare item's count.
    assert api(outsider).get(f"/api/v1/cohorts/{cohort.pk}/").json()["entries"] is None
    client.force_login(outsider)
    for name in ("detail", "items"):
        page = client.get(reverse(f"cohorts:{name}", args=[cohort.pk])).text
        assert "fever" in page
        assert "quokka" not in page


def test_a_reviewer_sees_no_total_of_a_tiny_cohort(api, owner, outsider):
    Membership.objects.create(cohort=uploaded(owner), user=outsider, role="reviewer")
    [shown] = api(outsider).get("/api/v1/cohorts/").json()["results"]
    assert [shown[name] for name in ("patients", "visits", "items", "entries")] == [None] * 4


def test_hostile_names_stay_text_in_rows_searches_and_pages(api, client, owner):
    cohort = uploaded(owner, complaints([HOSTILE, ["fever"]]), mapping=AS_TEXT)
    assert cohort.status == "done", cohort.message
    assert [item.key for item in cohort.items.order_by("number")] == list(cohort.load().transactions.names)
    for name in HOSTILE[:4]:
        assert [item["key"].lower() for item in listed(api(owner), cohort, search=name)] == [name.lower()]
    client.force_login(owner)
    for name in ("detail", "items", "visits"):
        page = client.get(reverse(f"cohorts:{name}", args=[cohort.pk])).text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert" not in page
