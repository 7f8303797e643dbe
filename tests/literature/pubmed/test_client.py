import logging
import traceback

import pytest

from literature.pubmed.access import Access, InvalidAccessError
from literature.pubmed.client import ATTEMPTS
from literature.pubmed.queries import Phrase, Search, concept_phrases
from literature.sources import SourceUnavailableError
from ontology.release import Heading
from ontology.vocabulary import Vocabulary, bundled_vocabulary
from tests.stand_in import StandIn
from tests.stand_in.eutils import API_KEY, FAULTS_OF
from tests.stand_in.in_memory import Unshared, client_of

RENAMED = ("D000070018", "Lactobacillus pentosus")
GOUT, FAILURE, NONSENSE = ((Phrase(text, "tiab"),) for text in ("gout", "cardiac failure", "zzz"))


def test_a_concept_is_its_heading_or_the_terms_of_its_subtree(corpus):
    heading, *texts = map(str, concept_phrases(corpus.vocabulary, "D1"))
    assert heading == '"Heart Failure"[mh]'
    assert {'"cardiac failure"[tiab]', '"heart failure"[tiab]', '"pump weakness"[tiab]'} <= set(texts)
    # An acronym, an inverted term, and one that a shorter term covers.
    assert not {'"chf"[tiab]', '"failure heart"[tiab]', '"systolic heart failure"[tiab]'} & set(texts)


def test_groups_are_in_parentheses_since_booleans_run_left_to_right():
    assert Search((GOUT, FAILURE + NONSENSE)).term == (
        '("gout"[tiab]) AND ("cardiac failure"[tiab] OR "zzz"[tiab]) NOT "retracted publication"[pt]'
    )


def test_query_syntax_is_stripped_from_terms(corpus):
    assert str(concept_phrases(corpus.vocabulary, "D4")[0]) == '"Unheard Of Syndrome 1"[mh]'


def test_a_renamed_heading_is_asked_for_by_its_new_name():
    old = Vocabulary.from_headings([Heading("D009369", "Neoplasms", ("C04",)), Heading(*RENAMED, ("C01",))])
    assert concept_phrases(old, RENAMED[0])[0] == Phrase(bundled_vocabulary().name(RENAMED[0]), "mh")
    assert bundled_vocabulary().name(RENAMED[0]) != RENAMED[1]


def test_a_request_names_its_sender_and_keeps_the_key_out_of_the_url(pubmed):
    assert client_of(pubmed).search(Search((GOUT,), before=1985), 3).count == 5
    [request] = pubmed.log
    assert request.path == "/esearch.fcgi"
    expected = {"tool": "mir", "email": "tests@example.org", "api_key": API_KEY, "sort": "relevance"}
    assert request.parameters.items() >= (expected | {"datetype": "pdat", "maxdate": "1984"}).items()


@pytest.mark.parametrize("vanish", [True, False])
def test_an_unknown_phrase_gives_zero_whether_or_not_it_vanishes(pubmed, vanish):
    pubmed.vanish = vanish
    client = client_of(pubmed)
    assert client.search(Search((GOUT, NONSENSE)), 5).count == 0
    assert client.search(Search((NONSENSE,)), 5).count == 0
    hits = client.search(Search((FAILURE + NONSENSE,)), 5)
    assert (hits.count, hits.unknown) == (10, ('"zzz"[tiab]',))


@pytest.mark.parametrize("fault", FAULTS_OF["esearch"])
@pytest.mark.parametrize("groups", [(FAILURE,), (FAILURE, GOUT), (FAILURE + NONSENSE, GOUT)])
@pytest.mark.parametrize("repeats", [1, 4])
def test_no_fault_changes_a_search(pubmed, fault, groups, repeats):
    limiter = Unshared()
    pubmed.inject(*[fault] * repeats)
    assert client_of(pubmed, limiter).search(Search(groups), 5).count == 10
    assert len(limiter.turns) == len(pubmed.log) > repeats


@pytest.mark.parametrize("fault", FAULTS_OF["efetch"])
def test_no_fault_loses_a_citation(pubmed, fault):
    pubmed.inject(fault, fault)
    fetched = client_of(pubmed).fetch([*range(1, 9), 999_999])
    assert {pmid: c.title for pmid, c in fetched.items()} == dict.fromkeys(
        range(1, 9), "Cardiac failure with gout."
    )


def test_everyone_pauses_for_as_long_as_pubmed_asks(pubmed):
    limiter = Unshared()
    pubmed.retry_after = "7"
    pubmed.inject("429", "500")
    client_of(pubmed, limiter).search(Search((GOUT,)), 0)
    assert limiter.pauses == [7, 7]


@pytest.mark.parametrize("fault", FAULTS_OF["esearch"])
def test_a_lasting_fault_is_an_error_that_does_not_hold_the_key(pubmed, fault, caplog):
    caplog.set_level(logging.DEBUG)
    pubmed.fail(1, [fault])
    with pytest.raises(SourceUnavailableError) as caught:
        client_of(pubmed).search(Search((FAILURE, GOUT)), 0)
    assert ATTEMPTS <= len(pubmed.log) <= 2 * ATTEMPTS
    assert "127.0.0.1" in caplog.text
    assert API_KEY not in caplog.text + "".join(traceback.format_exception(caught.value))


def test_a_wrong_key_is_named_at_once_and_not_repeated(pubmed):
    with pytest.raises(SourceUnavailableError, match="Check NCBI_API_KEY") as caught:
        client_of(pubmed, key="mistyped").search(Search(), 0)
    assert len(pubmed.log) == 1
    assert "mistyped" not in str(caught.value) + repr(Access(email="a@b", api_key="mistyped"))


def test_a_server_that_is_gone(corpus):
    with StandIn(corpus) as gone:
        pass
    with pytest.raises(SourceUnavailableError, match="cannot be reached"):
        client_of(gone).search(Search(), 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [("NCBI_EMAIL", " "), ("NCBI_BASE_URL", "eutils"), ("NCBI_REQUESTS_PER_SECOND", "fast")],
)
def test_a_bad_setting_is_named(pubmed, monkeypatch, name, value):
    for variable, setting in (pubmed.environment() | {name: value}).items():
        monkeypatch.setenv(variable, setting)
    with pytest.raises(InvalidAccessError, match=name):
        Access.from_environment()


def test_an_eponym_is_asked_for_with_and_without_its_possessive():
    terms = ("Raynaud's Disease", "Raynaud Phenomenon")
    vocabulary = Vocabulary.from_headings([Heading("D1", "Raynaud Disease", ("C14",), terms)])
    texts = {phrase.text for phrase in concept_phrases(vocabulary, "D1")}
    assert {"raynaud phenomenon", "raynaud s phenomenon", "raynaud s disease"} <= texts
