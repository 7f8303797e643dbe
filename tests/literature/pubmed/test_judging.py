"""Whole verdicts through the stand-in, on the bundled sample's citations."""

import copy
import json
from itertools import combinations

import pytest

from literature.calibrated.links import MOST_WIDENINGS
from literature.calibrated.panel import panel_concepts
from literature.claims import Claim, Reason
from literature.graphs import BRIDGES_DRAWN
from literature.judging import make_judge
from literature.library import load_literature, open_library
from literature.options import METHODS, JudgingOptions
from ontology.vocabulary import bundled_vocabulary
from tests.stand_in import Corpus, StandIn, sample_citations
from tests.stand_in.in_memory import Unshared, source_of

VOCABULARY = bundled_vocabulary()
NAMES = (
    *("Hypertension", "Obesity", "Asthma", "Diabetes Mellitus", "Heart Failure", "Anemia", "Stroke"),
    *("Renal Insufficiency", "Pneumonia", "Arthritis", "Epilepsy", "Sepsis", "Atherosclerosis", "Hepatitis"),
)
# Enough to place real thresholds.
PANEL = panel_concepts()[:70]
CLAIMS = [Claim.between(*pair) for pair in combinations(map(VOCABULARY.find, NAMES), 2)]


def judged(source, claims=CLAIMS, method="calibrated"):
    judge = make_judge(source, VOCABULARY, JudgingOptions(method=method))
    return judge.judge(claims, judge.calibrate(claims))


@pytest.fixture(scope="module")
def server():
    corpus = Corpus(sample_citations(VOCABULARY, every=5), VOCABULARY)
    with StandIn(corpus) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("literature.calibrated.panel.panel_concepts", lambda: PANEL)
        yield server


@pytest.fixture(scope="module")
def calibrated(server):
    shared = Unshared()
    judged(source_of(server, shared), [])
    assert len(server.log) <= 6 * len(PANEL) + 121
    return shared


@pytest.fixture(scope="module")
def clean_run(server, calibrated):
    shared = copy.deepcopy(calibrated)
    server.log.clear()
    return judged(source_of(server, shared)), len(server.log), shared


@pytest.fixture(scope="module")
def library(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with (folder / "same.jsonl").open("w") as file:
        for c in server.corpus.citations.values():
            print(json.dumps({"id": c.id, "title": c.title, "mesh": [h.name for h in c.headings]}), file=file)
    load_literature([folder / "same.jsonl"], folder, VOCABULARY)
    return open_library(folder, VOCABULARY)


def test_requests_stay_within_the_budget_and_a_second_run_sends_none(server, clean_run):
    judgements, sent, shared = clean_run
    probable = sum(each.reason is Reason.BRIDGE for each in judgements)
    widened = sum(any(node.role == "parent" for node in each.evidence[0].graph.nodes) for each in judgements)
    assert (
        0 < sent <= 6 * len(NAMES) + len(CLAIMS) + 3 * MOST_WIDENINGS * widened + 2 * BRIDGES_DRAWN * probable
    )
    server.log.clear()
    assert judged(source_of(server, shared)) == judgements
    assert not server.log


@pytest.mark.parametrize("method", METHODS)
def test_verdicts_agree_with_the_library(server, clean_run, library, method):
    live, local = (judged(source, method=method) for source in (source_of(server, clean_run[2]), library))
    assert len({each.verdict for each in local}) > 1
    assert sum(a.verdict == b.verdict for a, b in zip(live, local, strict=True)) >= 0.9 * len(CLAIMS)


def test_one_bad_reply_in_five_changes_nothing(server, clean_run):
    server.log.clear()
    server.fail(0.2)
    try:
        assert judged(source_of(server)) == clean_run[0]
    finally:
        server.fail(0)
    assert sum(request.fault is not None for request in server.log) > 0.15 * len(server.log)
