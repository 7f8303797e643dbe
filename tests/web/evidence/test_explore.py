import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from literature.library import load_literature
from mir_web.evidence import actions, steps
from mir_web.evidence.models import Exploration
from mir_web.home import library_folder
from mir_web.jobs.runner import run_here
from ontology.vocabulary import bundled_vocabulary

PAIR = {"a": "hypertension", "c": "D009765"}
SAMPLE = {"source": "sample"}


@pytest.fixture
def page(client, owner):
    client.force_login(owner)
    return lambda path, query=None: client.get(f"/explore/{path}", query).content.decode()


@pytest.fixture
def get(api, owner):
    return lambda name, query: api(owner).get(f"/api/v1/{name}/", query)


def work():
    for job in Exploration.objects.all():
        job.steps.update(due=timezone.now())
        run_here(job, wait=False)


def test_autocomplete(get):
    first = get("concepts", {"q": "heart fail"}).json()["results"][0]
    assert first == {"id": "D006333", "name": "Heart Failure", "types": ["Disease or Syndrome"]}


def test_a_pair_is_explained_alike_on_the_page_and_over_rest(page, get):
    record = get("explain", PAIR | SAMPLE).json()
    assert (record["a"], record["verdict"], record["reason"]) == ("D006973", "obvious", "literature")
    shown = unescape(page("", PAIR | SAMPLE))
    assert record["why"] in shown
    assert 'value="Obesity"' in shown
    assert not Exploration.objects.exists()


def test_the_options_reach_the_judge(get):
    assert get("explain", PAIR | SAMPLE | {"hide_direct": "true"}).json()["reason"] != "literature"
    assert get("explain", PAIR | SAMPLE | {"before": 1900}).json()["reason"] == "thin_literature"
    start = {"a": "Obesity", "among": "substances", "top": 5} | SAMPLE
    by_enrichment, by_information = (
        [partner["c"] for partner in get("discover", start | {"ranking": ranking}).json()["results"]]
        for ranking in ("enrichment", "average_mi")
    )
    assert by_enrichment != by_information
    assert [bundled_vocabulary().in_branch(each, "D") for each in by_enrichment] == [True] * 5


def test_a_partner_leads_to_its_explanation(page):
    url, name = re.search(
        r'class="title-link" href="/explore/(.*?)">(.*?)<', page("discover/", PAIR | SAMPLE)
    ).groups()
    assert f"Hypertension and {name}</h2>" in page(unescape(url))


@pytest.mark.parametrize(
    ("query", "field", "message"),
    [
        ({"a": "<b>hypertens"}, "a", "is not a MeSH concept"),
        ({"a": "a\0b"}, "a", "Null characters"),
        ({"c": ""}, "c", "This field"),
        ({"before": "soon"}, "before", "(number|integer)"),
        ({"source": "pubmed"}, "source", "(not set up|valid choice)"),
        ({"source": None}, "source", "no literature"),
        ({"method": "terms"}, None, "reads abstracts"),
    ],
)
def test_a_mistake_is_named(page, get, query, field, message):
    query = {name: value for name, value in (PAIR | SAMPLE | query).items() if value is not None}
    reply = get("explain", query)
    assert (reply.status_code, list(reply.json()["fields"])) == (400, [field] if field else [])
    shown = page("", query)
    assert re.search(message, reply.json()["detail"])
    assert re.search(message, shown)
    assert "<b>" not in shown


def test_an_edge_opens_its_sentences_as_text(page, get, tmp_path, monkeypatch):
    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    abstract = "We asked. Obesity <b>raised</b> hypertension. The end."
    (tmp_path / "one.jsonl").write_text(f'{{"pmid": 7, "title": "A study.", "abstract": "{abstract}"}}')
    load_literature([tmp_path / "one.jsonl"], library_folder(), bundled_vocabulary())
    edge = {"a": "D006973", "c": "D009765", "ids": "7,8", "source": "library"}
    shown = page("quotes/", edge)
    assert "<blockquote>Obesity &lt;b&gt;raised&lt;/b&gt; hypertension.</blockquote>" in shown
    assert "https://pubmed.ncbi.nlm.nih.gov/7/" in shown
    assert [quote["pmid"] for quote in get("quotes", edge).json()["results"]] == [7]


def test_pubmed_is_read_by_a_worker_and_never_by_the_web_request(page, get, pubmed, no_panel):
    assert "job-progress" in page("", PAIR)
    assert get("explain", PAIR).status_code == get("discover", {"a": "Obesity"}).status_code == 202
    assert (Exploration.objects.count(), pubmed.log) == (2, [])
    work()
    assert get("explain", PAIR).json()["why"] in unescape(page("", PAIR))
    assert get("discover", {"a": "Obesity"}).json()["results"]


def test_an_outage_is_shown_and_waited_out(page, get, pubmed, no_panel, no_backoff):
    pubmed.down = True
    get("explain", PAIR)
    work()
    assert "PubMed is not available" in page("", PAIR)
    edge = {"a": "x", "c": "y", "ids": "1"}
    assert "PubMed is not available" in page("quotes/", edge)
    assert get("quotes", edge).status_code == 503
    pubmed.down = False
    work()
    assert get("explain", PAIR).status_code == 200


def test_a_long_outage_fails_the_question_until_it_is_asked_anew(get, pubmed, no_backoff, monkeypatch):
    monkeypatch.setattr(steps, "GIVE_UP_AFTER", timedelta())
    pubmed.down = True
    get("explain", PAIR)
    work()
    assert get("explain", PAIR).json()["code"] == "source_unavailable"
    monkeypatch.setattr(actions, "KEEP_FAILURE", timedelta())
    assert get("explain", PAIR).status_code == 202
    assert Exploration.objects.count() == 1


def test_one_account_cannot_queue_questions_without_end(get, pubmed, monkeypatch):
    monkeypatch.setattr(actions, "MAX_WAITING", 1)
    replies = [get("explain", PAIR | {"before": year}) for year in (2000, 2000, 2001)]
    assert [reply.status_code for reply in replies] == [202, 202, 400]
