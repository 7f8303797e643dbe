from mir_web.analyses import judging
from mir_web.analyses.actions import start_analysis
from mir_web.jobs.runner import MAX_ATTEMPTS, run_here, run_next
from tests.web.evidence.conftest import no_backoff, no_panel, pubmed, sample_corpus  # noqa: F401


def test_rules_stay_pending_while_pubmed_is_down_and_finish_once_it_is_back(
    request, client, cohort, owner, monkeypatch
):
    server, *_ = map(request.getfixturevalue, ("pubmed", "no_panel", "no_backoff"))
    monkeypatch.setattr(judging, "RETRY_SECONDS", 0)
    client.force_login(owner)
    analysis = start_analysis(cohort=cohort, author=owner, options={"min_count": 90, "max_length": 2})
    assert analysis.source == "pubmed"

    def stays_pending():
        server.down = True
        for _ in range(MAX_ATTEMPTS + 1):
            assert run_next(analysis.steps)
        analysis.refresh_from_db()
        assert analysis.status == "running"
        assert "PubMed" in analysis.message
        assert "rules stay pending" in client.get(analysis.get_absolute_url()).text
        assert set(analysis.rules.values_list("verdict", flat=True)) == {"pending"}
        server.down = False

    stays_pending()  # while calibrating
    assert run_next(analysis.steps)
    stays_pending()  # while judging
    run_here(analysis)
    assert (analysis.status, analysis.message) == ("done", "")
    assert not analysis.rules.filter(verdict="pending")
