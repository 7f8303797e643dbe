from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from mir_web.analyses.models import Analysis
from mir_web.cohorts.models import Cohort
from mir_web.jobs.presence import announce
from tests.web.browse.pages import listed, page, text


@pytest.fixture(autouse=True)
def signed_in(client, owner):
    client.force_login(owner)


def start(client, cohort, **fields):
    return client.post(reverse("browse:start"), {"cohort": cohort.pk, "source": "sample", **fields})


def test_the_form_passes_every_kind_of_option_on(client, cohort):
    fields = {
        "min_confidence": "0.3",
        "closed": "on",
        "level": "ccs",
        "from_date": "2020-01-31",
        "blinded": "on",
    }
    response = start(client, cohort, require_consequent="250*; 401.9,", before="1986", **fields)
    analysis = Analysis.objects.get()
    assert response.url == analysis.get_absolute_url()
    assert analysis.mining["require_consequent"] == ["250*", "401.9"]
    assert (analysis.mining["min_confidence"], analysis.mining["closed"], analysis.blinded) == (
        0.3,
        True,
        True,
    )
    assert analysis.selection == {"level": "ccs", "unit": "visit", "from_date": "2020-01-31"}
    assert analysis.judging["before"] == 1986


def test_the_form_starts_folded_and_never_picks_the_sample_by_itself(client, cohort):
    document = page(client, "browse:start")
    assert not document.xpath("//main//details[@open]")
    assert document.get_element_by_id("id_source").value == ""


def test_a_refusal_is_worded_as_the_form_is_and_unfolds_its_field(client, cohort):
    shown = start(client, cohort, min_support="100").content.decode()
    assert "use “Lowest count”" in shown
    assert "--min" not in shown
    assert '<details class="fold" open>' in shown
    assert not Analysis.objects.exists()


def test_a_reviewer_cannot_pick_the_cohort(client, cohort, reviewer):
    client.force_login(reviewer)
    start(client, cohort)
    assert not Analysis.objects.exists()


def test_another_analysis_starts_from_the_settings_of_the_last(client, cohort):
    start(client, cohort, exclude="V*, E*", min_lift="2")
    fields = page(client, "browse:start", like=Analysis.objects.get().pk).forms[-1].fields
    assert (fields["exclude"], fields["min_lift"]) == ("V*, E*", "2.0")


def test_an_analysis_is_cancelled_resumed_and_deleted(client, cohort):
    start(client, cohort)
    analysis = Analysis.objects.get()
    for action, status in (("cancel", "cancelled"), ("cancel", "cancelled"), ("resume", "queued")):
        client.post(reverse(f"browse:{action}", args=[analysis.pk]))
        assert Analysis.objects.get().status == status
    client.post(reverse("browse:delete", args=[analysis.pk]))
    assert "No analyses yet" in text(client, "browse:analyses")


def test_progress_has_the_time_left_and_the_verdicts_so_far(client, analysis, rules):
    began = timezone.now() - timedelta(minutes=2)
    Analysis.objects.update(status="running", stage="Judging", completed=100, total=400, stage_started=began)
    shown = text(client, "browse:progress", analysis.pk)
    assert "100 of 400 · about 6 minutes left" in shown
    assert "Probable 2" in shown


def test_the_page_says_when_no_worker_is_running(client, cohort, monkeypatch, tmp_path):
    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    start(client, cohort)
    Analysis.objects.update(created=timezone.now() - timedelta(minutes=1))
    assert "No worker is running" in text(client, "browse:analysis", Analysis.objects.get().pk)
    announce("mining")
    assert "No worker is running" not in text(client, "browse:analysis", Analysis.objects.get().pk)


def test_the_page_says_why_rules_stay_pending(client, analysis):
    Analysis.objects.update(status="running", message="PubMed did not answer.")
    assert "PubMed did not answer." in text(client, "browse:analysis", analysis.pk)


def test_only_researchers_read_why_an_analysis_failed(client, analysis, reviewer):
    Analysis.objects.update(status="failed", message="The commonest pair is in 3 visits.")
    assert "in 3 visits" in text(client, "browse:analysis", analysis.pk)
    client.force_login(reviewer)
    assert "in 3 visits" not in text(client, "browse:analysis", analysis.pk)


def test_the_overview_plots_every_rule_and_ties_only_those_that_hold(client, analysis, rules):
    assert len(page(client, "browse:analysis", analysis.pk).find_class("mark")) == len(rules)
    ties = page(client, "browse:network", analysis.pk).xpath(
        "//a[starts-with(@data-element, 'e')]/@data-element"
    )
    assert ties == [f"e{rules[name].pk}" for name in ("obvious", "probable", "undetermined")]


@pytest.mark.parametrize("name", ["browse:analysis", "browse:rules", "browse:report", "reviews:queue"])
def test_pages_name_the_source_and_label_a_synthetic_cohort(client, analysis, rules, name):
    shown = text(client, name, analysis.pk)
    assert "The bundled sample, 50,000 citations" in shown
    assert "Synthetic" in shown
    assert shown.count("not clinical advice") == 1
    Cohort.objects.update(synthetic=False)
    assert "Synthetic" not in text(client, name, analysis.pk)


def test_the_report_has_the_queue_or_else_the_search(client, analysis, rules):
    assert listed(page(client, "browse:report", analysis.pk)) == [
        rules["probable"].pk,
        rules["undetermined"].pk,
    ]
    assert listed(page(client, "browse:report", analysis.pk, verdict="obvious")) == [rules["obvious"].pk]
    shown = text(client, "browse:report", analysis.pk, verdict="obvious")
    assert all(each in shown for each in ("Mantel–Haenszel", "Fewest patients11", "Verdict: Obvious"))
