from dataclasses import dataclass, replace

import pytest

from literature.claims import Claim, End
from literature.judging import make_judge
from literature.library import load_literature, open_library, open_sample
from literature.options import JudgingOptions
from literature.thesis.judge import SourceWithoutTextError
from ontology.release import Heading
from ontology.vocabulary import Vocabulary
from tests.literature.world import write_records

DISEASE, FUNCTION, LIPID = ("Disease or Syndrome",), ("Physiologic Function",), ("Pharmacologic Substance",)
HEADINGS = [
    ("Fish Oils", "D10.100", LIPID),
    ("Raynaud Disease", "C14.100", DISEASE),
    ("Blood Viscosity", "G09.100", FUNCTION),
    ("Gout", "C05.100", DISEASE),
    ("Urate", "D03.100", LIPID),
    ("Toes", "A02.100", ("Body Part, Organ, or Organ Component",)),
    ("Colic", "C06.100", DISEASE),
    ("Stones", "C23.100", DISEASE),
    ("Scurvy", "C18.100", DISEASE),
    ("Sailor Viscosity", "G09.200", ("Language",)),
]
ID = {name: f"D{800000 + place}" for place, (name, *_) in enumerate(HEADINGS)}
TITLES = [
    *["Fish oils and the viscosity"] * 4,
    *["Raynaud disease and the viscosities of blood"] * 4,
    *["Gout of the toes"] * 5,
    *["Gout and urate"] * 4,
    *["Urate stones"] * 6,
    *["Colic from stones"] * 3,
    *["Scurvy"] * 3,
]


@dataclass
class Records:
    labels: dict
    visits: list

    def support(self, any_of, all_of):
        return sum(bool(visit & set(any_of)) and visit >= set(all_of) for visit in self.visits)


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary.from_headings(
        Heading(ID[name], name, (tree,), types=types) for name, tree, types in HEADINGS
    )


@pytest.fixture(scope="module")
def library(vocabulary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thesis")
    records = [{"pmid": pmid, "title": title} for pmid, title in enumerate(TITLES, start=1)]
    load_literature([write_records(folder / "a.jsonl", records)], folder / "library", vocabulary)
    return open_library(folder / "library", vocabulary)


@pytest.fixture
def judged(library, vocabulary):
    def judged(*rules, records=None, source=library, method="terms", **options):
        claims = [
            Claim(
                *(
                    tuple(End((ID[name],) if name in ID else (), name) for name in side.split("+"))
                    for side in rule
                )
            )
            for rule in rules
        ]
        judge = make_judge(source, vocabulary, JudgingOptions(method=method, **options), records)
        return judge.judge(claims, judge.calibrate(claims))

    return judged


def bridges(judgement):
    return [bridge.name for bridge in judgement.evidence[0].bridges]


def test_a_rule_is_obvious_from_the_median_up(judged):
    rules = [("Urate", "Stones"), ("Gout", "Urate"), ("Colic", "Stones")]
    assert [each.verdict == "obvious" for each in judged(*rules)] == [True, True, False]
    assert [each.verdict == "obvious" for each in judged(*rules, obvious_support=5)] == [True, False, False]
    assert judged(rules[0])[0].verdict != "obvious"


def test_a_count_of_zero_is_never_obvious_and_a_rule_counts_all_its_items(judged):
    assert "obvious" not in [each.verdict for each in judged(("Gout", "Scurvy"), ("Gout+Stones", "Urate"))]


def test_each_method_meets_on_its_own_kind_of_bridge(judged):
    pair = ("Fish Oils", "Raynaud Disease")
    assert bridges(judged(pair)[0]) == ["viscosity"]
    assert bridges(judged(pair, method="mesh")[0]) == ["Blood Viscosity", "Sailor Viscosity"]
    [umls] = judged(pair, method="umls")
    assert bridges(umls) == ["Blood Viscosity"]
    edges = [
        (edge.source, edge.relation, edge.count)
        for edge in umls.evidence[0].graph.edges
        if edge.kind == "bridge"
    ]
    assert edges == [(ID["Fish Oils"], "affects", 4), (ID["Raynaud Disease"], "result_of", 4)]


def test_stemming_and_the_length_of_the_lists_are_adjustable(judged):
    assert judged(("Fish Oils", "Raynaud Disease"), stemming=False, levels=1)[0].verdict == "spurious"
    assert bridges(judged(("Gout", "Stones"), levels=1)[0]) == ["urate"]
    assert judged(("Gout", "Stones"), levels=1, top_terms=1)[0].verdict == "spurious"


def test_the_second_level_follows_the_most_useful_term(judged):
    assert judged(("Gout", "Colic"), levels=1)[0].verdict == "spurious"
    [judgement] = judged(("Gout", "Colic"))
    assert [node.name for node in judgement.evidence[0].graph.nodes] == ["Gout", "urate", "stones", "Colic"]
    assert judged(("Gout", "Scurvy"))[0].reason == "no_link"


def test_the_records_steer_the_second_level_by_lambda(judged):
    labels = {name: name for name in ("Gout", "Colic", "Urate", "Toes", "Stones")}
    records = Records(labels, [{"Urate", "Colic"}] * 3)
    assert bridges(judged(("Gout", "Colic"), records=records, literature_weight=1)[0]) == ["urate"]
    assert set(bridges(judged(("Gout", "Colic"), records=records, literature_weight=0.5)[0])) == {
        "urate",
        "stones",
    }


def test_only_the_cohorts_words_count_and_none_is_sent(judged, library, vocabulary):
    source, sent = replace(library), []
    source.abstracts = lambda query, limit: sent.extend(query) or library.abstracts(query, limit)
    records = Records({"Gout": "Gout of Mrs Quill's toes", "Stones": "Stones"}, [])
    assert judged(("Gout", "Stones"), records=records, source=source)[0].verdict == "spurious"
    assert sent and all(concept in vocabulary for group in sent for concept in group)
    assert judged(("Gout", "Stones"), records=records, cohort_dictionary=False)[0].verdict == "probable"


def test_hidden_citations_count_for_nothing(judged):
    [judgement] = judged(("Fish Oils", "Raynaud Disease"), hide_direct=True)
    assert judgement.verdict == "probable"
    assert judged(("Colic", "Stones"), hide_direct=True, obvious_support=1)[0].verdict == "spurious"


def test_an_unlinked_item_has_no_link(judged):
    assert judged(("Gout+Unheard", "Urate"))[0].reason == "no_link"


def test_a_source_without_abstracts_is_refused(judged, vocabulary):
    with pytest.raises(SourceWithoutTextError):
        judged(("Gout", "Urate"), source=open_sample(vocabulary))
