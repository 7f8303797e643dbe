import json
import math
import random
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from literature.calibrated.calibration import Calibration
from literature.calibrated.enrichment import Overlap, g2
from literature.calibrated.panel import panel_concepts
from literature.claims import Claim, End
from literature.explanatory import explanatory
from literature.judging import make_judge
from literature.library import load_literature, open_library, open_sample
from literature.options import InvalidJudgingOptionError, JudgingOptions
from literature.sources import SourceUnavailableError
from ontology.vocabulary import bundled_vocabulary
from tests.literature.world import ID, planted_records, write_records


def claim(antecedent, consequent, check=None, forced=()):
    """Items are parted by `+`, and an item's concepts by `|`."""
    sides = (
        tuple(End(tuple(ID[name] for name in item.split("|") if name)) for item in side.split("+"))
        for side in (antecedent, consequent)
    )
    return Claim(*sides, check, frozenset(forced))


@pytest.fixture
def judged(planted, small_vocabulary):
    def judged(claim, source=planted, **options):
        judge = make_judge(source, small_vocabulary, JudgingOptions(**options))
        return judge.judge([claim], judge.calibrate([claim]))[0]

    return judged


@pytest.mark.parametrize(
    ("rule", "verdict", "reason"),
    [
        (claim("", "", "chance", [(0, 0)]), "obvious", "coding"),
        (claim("Marsh Fever", "Marsh Fever", forced=[(0, 0)]), "obvious", "coding"),
        (claim("Marsh Fever", "Marsh Fever"), "obvious", "vocabulary"),
        (claim("Heart Ailments", "Limping Heart"), "obvious", "vocabulary"),
        (claim("Galloping Heart", "Limping Heart", "confounded"), "obvious", "vocabulary"),
        (claim("Pale Colic", "Amber Gout"), "obvious", "vocabulary"),
        (claim("+Heart Ailments", "Limping Heart", forced=[(0, 0)]), "obvious", "vocabulary"),
        (claim("Marsh Fever", "Copper Rash", "chance"), "obvious", "literature"),
        (claim("Limping Heart", "Night Tremor"), "obvious", "literature"),
        (claim("Night Tremor", "Limping Heart"), "obvious", "literature"),
        (claim("Velvet Cough|Marsh Fever", "Copper Rash"), "obvious", "literature"),
        (claim("Marsh Fever", "Glass Bones", "confounded"), "spurious", "confounded"),
        (claim("", "Glass Bones", "chance"), "spurious", "chance"),
        (claim("Velvet Cough", "Amber Gout", "holds"), "undetermined", "unexplained"),
        (claim("Copper Rash+Velvet Cough+", "Marsh Fever", "holds"), "undetermined", "unexplained"),
        (claim("Velvet Cough", "Amber Gout", "too_few"), "spurious", "no_link"),
        (claim("Velvet Cough", "Amber Gout"), "spurious", "no_link"),
        (claim("Glass Bones+", "Marsh Fever", "holds"), "undetermined", "unlinked"),
        (claim("Glass Bones+Scarce Pox", "Marsh Fever", "holds"), "undetermined", "thin_literature"),
        (claim("Marsh Fever", "Glass Bones", "too_few"), "probable", "bridge"),
        (claim("Marsh Fever", "Glass Bones+Copper Rash", "holds"), "probable", "bridge"),
    ],
)
def test_the_verdict_table(judged, rule, verdict, reason):
    judgement = judged(rule)
    assert (judgement.verdict, judgement.reason) == (verdict, reason)
    assert judgement.why.endswith(".")
    assert len(judgement.evidence) == len(rule.antecedent) * len(rule.consequent)
    for evidence in judgement.evidence:
        graph = json.loads(json.dumps(evidence.to_dict(), allow_nan=False))["graph"]
        ids = [node["id"] for node in graph["nodes"]]
        assert len(set(ids)) == len(ids)
        assert {edge[end] for edge in graph["edges"] for end in ("source", "target")} == set(ids)


def test_a_bridge_edge_carries_its_count_enrichment_citations_and_relation(judged, planted):
    [evidence] = judged(claim("Marsh Fever", "Glass Bones")).evidence
    assert evidence.bridges[0].name == "Zorbin"
    assert "Zorbin" in evidence.why
    [edge] = [
        each
        for each in evidence.graph.edges
        if {each.source, each.target} == {ID["Zorbin"], ID["Glass Bones"]}
    ]
    assert (edge.count, edge.enrichment) == (40, round(40 / (80 * 40 / planted.size), 2))
    assert (edge.source, bool(edge.relation)) == (ID["Zorbin"], True)
    assert ["Glass Bones with Zorbin" in each.abstract for each in planted.citations(edge.citations)] == [
        True
    ] * 5


def test_a_widened_link_names_the_parent(judged):
    judgement = judged(claim("Limping Heart", "Night Tremor"))
    assert "Heart Ailments (which includes Limping Heart)" in judgement.why
    assert [node.role for node in judgement.evidence[0].graph.nodes] == ["antecedent", "parent", "consequent"]


def test_the_second_level_joins_what_no_single_concept_does(judged):
    rule = claim("Pale Colic", "Quiet Palsy")
    [evidence] = judged(rule).evidence
    assert [(node.name, node.level) for node in evidence.graph.nodes] == [
        ("Pale Colic", 0),
        ("Kelpate", 1),
        ("Dravine", 2),
        ("Quiet Palsy", 3),
    ]
    assert [edge.count for edge in evidence.graph.edges if edge.kind == "bridge"] == [40, 40, 40]
    assert judged(rule, levels=1).verdict == "spurious"


def test_hidden_citations_and_later_years_are_no_evidence(judged):
    assert judged(claim("Galloping Heart", "Night Tremor"), hide_direct=True).verdict != "probable"
    assert judged(claim("Marsh Fever", "Copper Rash"), hide_direct=True).verdict == "spurious"
    assert judged(claim("Marsh Fever", "Glass Bones"), before=1990).reason == "thin_literature"
    assert judged(claim("Marsh Fever", "Glass Bones"), before=1991).verdict == "probable"
    assert judged(claim("Marsh Fever", "Copper Rash"), before=1900).reason == "thin_literature"


def test_hidden_citations_are_not_counted_on_a_bridge(judged, small_vocabulary, tmp_path):
    all_three = [{"pmid": 9000 + n, "title": "Marsh Fever, Glass Bones and Zorbin"} for n in range(10)]
    load_literature(
        [write_records(tmp_path / "a", planted_records() + all_three)], tmp_path / "library", small_vocabulary
    )
    source = open_library(tmp_path / "library", small_vocabulary)
    for hide_direct, verdict, count in ((False, "obvious", 50), (True, "probable", 40)):
        judgement = judged(claim("Marsh Fever", "Glass Bones"), source, hide_direct=hide_direct)
        edges = [edge for edge in judgement.evidence[0].graph.edges if edge.source == ID["Zorbin"]]
        assert (judgement.verdict, [edge.count for edge in edges]) == (verdict, [count, count])


def test_retracted_papers_are_no_evidence(judged, small_vocabulary, tmp_path):
    records = [
        each | {"retracted": "Zorbin" in each["abstract"] and "Fever" in each["abstract"]}
        for each in planted_records()
    ]
    load_literature([write_records(tmp_path / "a.jsonl", records)], tmp_path / "library", small_vocabulary)
    source = open_library(tmp_path / "library", small_vocabulary)
    assert judged(claim("Marsh Fever", "Glass Bones"), source).verdict == "spurious"


def test_a_failed_look_up_is_not_remembered_as_a_verdict(planted, small_vocabulary):
    def fail(_queries):
        raise SourceUnavailableError("down")

    source = replace(planted)
    judge, rule = make_judge(source, small_vocabulary, JudgingOptions()), claim("Marsh Fever", "Copper Rash")
    calibration, source.joints = judge.calibrate([]), fail
    with pytest.raises(SourceUnavailableError):
        judge.judge([rule], calibration)
    del source.joints
    assert judge.judge([rule], calibration)[0].verdict == "obvious"


@given(st.integers(1, 500), st.floats(0.01, 0.99), st.data())
def test_g2_is_twice_the_log_likelihood_ratio(trials, share, data):
    hits = data.draw(st.integers(0, trials))

    def log_likelihood(p):
        return sum(count * math.log(chance) for count, chance in ((hits, p), (trials - hits, 1 - p)) if count)

    expected = 2 * (log_likelihood(hits / trials) - log_likelihood(share)) if hits / trials > share else 0
    assert g2(hits, share * trials, trials) == pytest.approx(expected, abs=1e-6)


def test_a_slight_excess_among_millions_is_significant_but_not_direct(planted, small_vocabulary):
    calibration = Calibration(**make_judge(planted, small_vocabulary, JudgingOptions()).calibrate([]))
    slight = Overlap.of(10_800, 500_000, 800_000, 40_000_000)
    assert slight.significant and not calibration.is_direct(slight)
    assert calibration.is_direct(Overlap.of(60_000, 500_000, 800_000, 40_000_000))


@pytest.mark.parametrize(
    "options", [{"method": "x"}, {"false_bridge_rate": 8}, {"levels": 3}, {"false_bridge_rate": math.nan}]
)
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(InvalidJudgingOptionError):
        JudgingOptions(**options)


def test_what_may_and_may_not_be_a_bridge():
    vocabulary = bundled_vocabulary()
    empty = "Humans;Female;Rats;Pregnancy;Cohort Studies;Japan;Neoplasms;Chronic Disease;Placebos"
    telling = (
        "Insulin Resistance;Uric Acid;Smoking;Renal Dialysis;Anemia;Helicobacter pylori;Vasoconstriction"
    )
    allowed = [
        name
        for name in f"{empty};{telling}".split(";")
        if explanatory(vocabulary)[vocabulary.index(vocabulary.find(name))]
    ]
    assert allowed == telling.split(";")


@pytest.fixture(scope="module")
def claims():
    """Random pairs of well-studied conditions, none of them in the panel."""
    vocabulary = bundled_vocabulary()
    conditions = [
        each for each in vocabulary.ids if vocabulary.is_condition(each) and each not in panel_concepts()
    ]
    counts = open_sample(vocabulary).counts(conditions)
    studied = [each for each, count in zip(conditions, counts, strict=True) if 40 <= count <= 1500]
    chance = random.Random(2)
    return [
        Claim.between(*pair)
        for pair in chance.sample(list(combinations(chance.sample(studied, 150), 2)), 600)
    ]


def sample_judge(**options):
    return make_judge(open_sample(bundled_vocabulary()), bundled_vocabulary(), JudgingOptions(**options))


@pytest.mark.parametrize("rate", [0.03, 0.2])
def test_other_random_pairs_are_bridged_at_about_the_rate_asked_for(claims, rate):
    judge = sample_judge(false_bridge_rate=rate)
    judgements = judge.judge(claims, judge.calibrate(claims))
    apart = [each for each in judgements if each.verdict != "obvious"]
    assert rate / 2 < sum(each.verdict == "probable" for each in apart) / len(apart) < rate * 2


def test_a_verdict_does_not_depend_on_the_batch_the_worker_or_the_direction(claims):
    claims, judge = claims[:120], sample_judge()
    calibration = json.loads(json.dumps(judge.calibrate(claims)))
    together, other = judge.judge(claims, calibration), sample_judge()
    assert [other.judge([each], calibration)[0] for each in claims[::-1]] == together[::-1]
    turned = judge.judge([Claim(each.consequent, each.antecedent) for each in claims], calibration)
    assert [(each.reason, each.score) for each in turned] == [(each.reason, each.score) for each in together]


def test_no_bridge_is_above_or_below_an_end(claims):
    judge, vocabulary = sample_judge(), bundled_vocabulary()
    checked = 0
    for rule, judgement in zip(claims, judge.judge(claims, judge.calibrate(claims)), strict=True):
        ends = {*rule.antecedent[0].concepts, *rule.consequent[0].concepts}
        for bridge in judgement.evidence[0].bridges:
            assert ends.isdisjoint(
                {bridge.id, *vocabulary.ancestors(bridge.id), *vocabulary.descendants(bridge.id)}
            )
            checked += 1
    assert checked > 100
