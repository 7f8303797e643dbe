import pytest
from django.urls import reverse

from mir_web.analyses.models import Analysis


@pytest.fixture
def browser(client, researcher):
    client.force_login(researcher)
    return client


def test_the_form_starts_an_analysis_whose_page_shows_progress(browser, cohort):
    url = reverse("risks:start", args=[cohort.pk])
    assert '<option value="250.00">' in browser.get(url).text
    page = browser.post(url, {"outcome": "250*, 357.2", "baseline": "365", "source": "sample"}, follow=True)
    analysis = Analysis.objects.get()
    assert (analysis.mining["outcome"], analysis.mining["baseline"]) == (["250*", "357.2"], "365")
    assert "Waiting for a worker" in page.text
    assert 'value="250*, 357.2"' in browser.get(url, {"like": analysis.pk}).text


def test_a_mistake_is_shown_at_its_field(browser, cohort):
    given = {"outcome": "250*", "baseline": "last spring", "source": "sample"}
    form = browser.post(reverse("risks:start", args=[cohort.pk]), given).context["form"]
    assert "a number of days, or a date" in form.errors["baseline"][0]
    assert not Analysis.objects.exists()


def test_an_unknown_outcome_fails_with_the_nearest_names(browser, run_risk):
    page = browser.get(run_risk(outcome="diabetes").get_absolute_url()).text
    assert "The nearest are" in page
    assert "Change the settings" in page


def test_the_page_draws_the_summary_and_the_rule_asked_for(browser, analysis):
    url = analysis.get_absolute_url()
    first = browser.get(url, {"summary": "nonsense", "rule": "nonsense"})
    assert (first.context["summary"], first.text.count("<polyline")) == ("bus", 2)
    for rule in analysis.rules.all():
        page = browser.get(url, {"rule": rule.pk})
        assert page.context["chosen"] == rule
        assert page.context["summary"] in rule.details["summaries"]
    rows = browser.get(url, {"summary": "topk"}).context["forest"]["rows"]
    assert all(0 < row["places"][0] < row["places"][1] < row["places"][2] < 100 for row in rows)
    assert "Relative risk" in browser.get(rows[0]["rule"].get_absolute_url()).text


def test_a_blinded_reviewer_sees_no_verdict(client, reviewer, run_risk):
    client.force_login(reviewer)
    page = client.get(run_risk(blinded=True).get_absolute_url()).text
    assert "Obesity" in page
    assert 'class="badge' not in page
