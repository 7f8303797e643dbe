import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client

from mir_web.cohorts.models import Role
from tests.web.cohorts.extracts import uploaded
from tests.web.conftest import PASSWORD


def share(client, cohort, username, role="reviewer", **more):
    return client.post(f"/api/v1/cohorts/{cohort.pk}/members/", {"username": username, "role": role, **more})


def test_sharing_changing_and_removing_take_effect_and_are_audited(api, owner, outsider):
    cohort, client = uploaded(owner), api(owner)
    share(client, cohort, "Outsider")
    assert cohort.role_of(outsider) == Role.REVIEWER
    member = share(client, cohort, "outsider", "researcher").json()
    assert cohort.role_of(outsider) == Role.RESEARCHER
    client.delete(f"/api/v1/cohorts/{cohort.pk}/members/{member['id']}/")
    assert cohort.role_of(outsider) is None
    events = client.get("/api/v1/audit/").json()["results"]
    assert [event["action"] for event in events] == ["unshare", "share", "share", "upload"]
    assert api(outsider).get("/api/v1/audit/").json()["results"] == []


@pytest.mark.parametrize(
    ("username", "more"),
    [("nobody", {}), ("owner", {}), ("outsider", {"role": "owner"}), ("outsider", {"new_account": True})],
)
def test_a_wrong_share_changes_nothing(api, owner, outsider, username, more):
    cohort = uploaded(owner)
    assert share(api(owner), cohort, username, **more).status_code == 400
    assert (cohort.memberships.count(), User.objects.count()) == (0, 2)


def test_a_preview_cannot_be_shared(api, owner, outsider):
    assert share(api(owner), uploaded(owner, preview=True), "outsider").status_code == 400


def test_an_invited_colleague_chooses_a_password_through_a_link_that_works_once(api, owner):
    cohort = uploaded(owner)
    link = share(api(owner), cohort, "cardiology", new_account=True).json()["invitation"]
    colleague = Client()
    colleague.post(colleague.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert get_user(colleague).username == "cardiology"
    assert colleague.get(cohort.get_absolute_url()).status_code == 200
    assert "no longer works" in Client().get(link).text
    assert share(api(owner), cohort, "cardiology").json()["invitation"] is None


def test_another_owner_cannot_take_over_an_invited_account(api, owner, outsider):
    share(api(owner), uploaded(owner), "cardiology", new_account=True)
    assert share(api(outsider), uploaded(outsider), "cardiology").json()["invitation"] is None
