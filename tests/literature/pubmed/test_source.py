import pytest

from literature.citations import Citation
from literature.pubmed import source as module
from literature.pubmed.sharing import Shelf
from literature.sources import SourceUnavailableError
from ontology.release import Heading
from ontology.vocabulary import Vocabulary
from tests.stand_in import Corpus, StandIn
from tests.stand_in.in_memory import Unshared, source_of

FAILURE, SYSTOLIC, GOUT, UNHEARD_OF, OBESITY = "D1", "D2", "D3", "D4", "D5"


def both(a, c):
    return ((a,), (c,))


@pytest.mark.parametrize("vanish", [True, False])
def test_counts_take_in_narrower_headings_and_leave_out_retractions(pubmed, vanish):
    pubmed.vanish = vanish
    source = source_of(pubmed)
    assert source.size == 1131
    assert source.counts([FAILURE, SYSTOLIC, GOUT, UNHEARD_OF]) == [31, 21, 1110, 0]
    queries = [both(FAILURE, GOUT), both(FAILURE, OBESITY), both(GOUT, UNHEARD_OF), ((SYSTOLIC, OBESITY),)]
    joints = source.joints(queries)
    assert [joint.count for joint in joints] == [10, 0, 0, 1121]
    assert [c.title for c in source.citations(joints[0].citations)] == ["Cardiac failure with gout."] * 5


def test_before_leaves_out_that_year_and_the_undated(pubmed):
    early = source_of(pubmed).before(1984).before(1990)
    assert early.size == early.counts([FAILURE])[0] == early.joints([both(FAILURE, GOUT)])[0].count == 4
    assert len(early.mentions(FAILURE)) == len(early.survey()) == len(early.abstracts(((GOUT,),), 50)) == 4
    assert early.frequencies().tolist() == [4, 0, 4, 0, 0]


def test_a_concept_costs_at_most_six_requests_a_link_one_and_a_second_run_none(pubmed):
    shared = Unshared()

    def run():
        source = source_of(pubmed, shared)
        assert source.counts([GOUT]) == [1110]
        assert len(source.mentions(GOUT)) == len(source.abstracts(((GOUT,),), 1000)) == 1000
        after_concept = len(pubmed.log)
        source.counts([FAILURE])
        after_both = len(pubmed.log)
        source.joints([both(FAILURE, GOUT), both(GOUT, FAILURE)])
        assert source.remember("key", lambda: {"at": len(pubmed.log)})["at"] == len(pubmed.log)
        return after_concept, len(pubmed.log) - after_both

    assert run() == (6, 1)
    sent = len(pubmed.log)
    assert run() == (sent, 0)


def test_a_joint_count_above_a_single_count_is_asked_again(pubmed):
    source = source_of(pubmed)
    source.counts([FAILURE, GOUT])
    pubmed.inject("inflated", None, None, "inflated")
    assert source.joints([both(FAILURE, GOUT)])[0].count == 10


def test_pubmed_may_outgrow_a_cached_count(corpus):
    shared = Unshared()
    with StandIn(Corpus(list(corpus.citations.values())[:2], corpus.vocabulary)) as pubmed:
        assert source_of(pubmed, shared).counts([FAILURE, GOUT]) == [2, 2]
        pubmed.corpus = corpus
        assert source_of(pubmed, shared).joints([both(FAILURE, GOUT)])[0].count == 10


def test_frequencies_are_estimated_from_random_pmids(pubmed, monkeypatch):
    for name, value in {"MAX_REACHABLE": 200, "SURVEY": 400, "SURVEY_BATCH": 100}.items():
        monkeypatch.setattr(module, name, value)
    source = source_of(pubmed)
    assert len(source.survey()) == pytest.approx(400, rel=0.05)
    assert source.frequencies().tolist() == pytest.approx([10, 21, 1110, 0, 1100], abs=15)


def test_an_outage_is_never_cached(pubmed):
    shared = Unshared()
    source = source_of(pubmed, shared)
    pubmed.down = True
    with pytest.raises(SourceUnavailableError, match="503"):
        source.counts([FAILURE, SYSTOLIC, GOUT, UNHEARD_OF, OBESITY])
    assert not shared.shelves[Shelf.SEARCH]
    pubmed.down = False
    assert source.counts([FAILURE]) == [31]


def test_only_pmids_are_fetched(pubmed):
    assert source_of(pubmed).citations(["Jane Doe", "1 OR 2", "9" * 40]) == []
    assert not pubmed.log


def test_a_term_inside_another_concepts_term_is_left_out_of_a_profile():
    names = {"D1": "Edema", "D2": "Pulmonary Edema"}
    vocabulary = Vocabulary.from_headings(Heading(ui, name, (f"C0{ui[1]}",)) for ui, name in names.items())
    with StandIn(Corpus([Citation(name, title=name) for name in names.values()], vocabulary)) as pubmed:
        assert source_of(pubmed).mentions("D1").ids == ["1"]


def test_reading_ahead_fills_requests_and_changes_no_profile(pubmed):
    concepts = [FAILURE, SYSTOLIC, UNHEARD_OF]
    ahead = source_of(pubmed)
    ahead.read_ahead(concepts)
    found = [ahead.mentions(concept) for concept in concepts]
    assert [request.utility for request in pubmed.log].count("efetch") == 1
    for concept, mentions in zip(concepts, found, strict=True):
        alone = source_of(pubmed).mentions(concept)
        assert (mentions.ids, mentions.concepts.tolist()) == (alone.ids, alone.concepts.tolist())
