import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miner import MiningOptions, mine_rules
from miner.errors import InvalidOptionError, NothingFoundError
from miner.search import mine_itemsets
from tests.miner.mining import naive

CODES = [["250.00", "401.9", "V58.67"], ["250.02", "401.9"], ["250.00", "272.4"], ["401.9", "272.4"]]


def pairs(cohort, **options):
    frame = mine_rules(cohort, MiningOptions(**{"min_count": 1, "max_length": 2} | options)).frame
    return {(a, c) for (a,), (c,) in frame.select("antecedent", "consequent").rows()}


def test_analysis_fills_each_threshold_that_is_unset():
    cohort = naive.cohort_of([["a"]] * 30_001)
    assert MiningOptions().for_analysis(cohort) == MiningOptions(min_patients=21, max_length=3, min_lift=1.5)
    asked = MiningOptions(min_count=5, min_lift=0, max_length=4)
    assert asked.for_analysis(cohort) == replace(asked, min_patients=11)


def test_options_survive_as_json():
    options = MiningOptions(min_support=0.1, require=("250*",), closed=True)
    assert MiningOptions.from_dict(options.to_dict() | {"method": "terms"}) == options


def test_the_patient_floor_counts_people_and_not_visits():
    cohort = naive.cohort_of([["a", "b"]] * 9 + [["c", "d"]] * 3, patient=[0] * 8 + [1, 1, 2, 3])
    frame = mine_rules(cohort, MiningOptions(min_count=3)).frame
    assert set(frame.select("count", "patients").rows()) == {(9, 2), (3, 3)}
    assert pairs(cohort, min_patients=3) == {("c", "d"), ("d", "c")}
    assert mine_itemsets(cohort, MiningOptions(min_patients=3))["items"].to_list() == [
        ["c"],
        ["d"],
        ["c", "d"],
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"require": ["v5867"]}, lambda a, c: "V58.67" in (a, c)),
        ({"require_antecedent": ["250*"]}, lambda a, c: a.startswith("250")),
        ({"require_consequent": ["4019, 272.4"]}, lambda a, c: c in ("401.9", "272.4")),
        ({"exclude": ["401.9"]}, lambda a, c: "401.9" not in (a, c)),
        ({"exclude_antecedent": ["250.0*", "272.4"]}, lambda a, c: a in ("401.9", "V58.67")),
        ({"exclude_consequent": ["401.9"], "require": ["401.9"]}, lambda a, c: a == "401.9"),
    ],
)
def test_items_can_be_required_or_excluded(options, expected):
    cohort = naive.cohort_of(CODES)
    assert pairs(cohort, **options) == {pair for pair in pairs(cohort) if expected(*pair)}


def test_an_item_that_the_extract_lacks_is_named():
    with pytest.raises(
        InvalidOptionError, match=r"--require: the extract has no item 250\. End a code with \*"
    ):
        pairs(naive.cohort_of(CODES), require=["250"])


def test_no_rule_joins_the_concepts_of_one_source_code():
    cohort = naive.cohort_of([["a", "b", "c"]] * 2, same_source=((0, 1),))
    rules = naive.listed(mine_rules(cohort, MiningOptions(min_count=1, keep_redundant=True)).frame)
    assert {("".join(sorted(a)), *c) for a, c in rules} == {
        ("a", "c"),
        ("b", "c"),
        ("ab", "c"),
        ("c", "a"),
        ("c", "b"),
    }


def test_closed_rules_name_their_basis():
    frame = mine_rules(
        naive.cohort_of([["a", "b", "c"], ["a"]]), MiningOptions(min_count=1, closed=True)
    ).frame
    assert sorted(frame.select("antecedent", "consequent", "basis").rows()) == [
        (["a"], ["b", "c"], "approximate"),
        (["b"], ["a", "c"], "exact"),
        (["c"], ["a", "b"], "exact"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 1000}, "No rule meets --min-count 1000. --min-count 2 would give some."),
        ({"min_support": 0.9}, "No rule meets --min-support 0.9. --min-support 0.33 would give some."),
        (
            {"min_count": 2, "min_confidence": 0.9},
            "No rule meets --min-confidence 0.9. --min-confidence 0.66 would",
        ),
        (
            {"min_count": 2, "min_lift": 5, "min_confidence": 0.5},
            "No rule meets --min-lift 5. --min-lift 1.3 would",
        ),
        ({"min_patients": 3}, "No rule meets --min-patients 3. --min-patients 2 would give some."),
        ({"min_count": 1, "max_length": 1}, "--max-length 1"),
        ({"min_count": 1, "require": ["z"]}, "No rule fits --require"),
    ],
)
def test_thresholds_that_leave_nothing_are_named(options, message):
    cohort = naive.cohort_of([["a", "b"], ["a", "b"], ["a"], ["b"], ["z"], []])
    with pytest.raises(NothingFoundError, match=re.escape(message)):
        mine_rules(cohort, MiningOptions(**options))


@settings(max_examples=40)
@given(
    naive.baskets,
    st.builds(
        MiningOptions,
        min_count=st.integers(1, 12),
        min_patients=st.none() | st.integers(1, 8),
        min_confidence=st.none() | st.floats(0.5, 1),
        min_lift=st.none() | st.floats(1, 9),
        max_length=st.none() | st.just(3),
        closed=st.booleans(),
    ),
    st.sampled_from([mine_rules, mine_itemsets]),
)
def test_the_advised_values_work(rows, options, mine):
    cohort = naive.cohort_of([*rows, ["x", "y"]], patient=[n // 2 for n in range(len(rows) + 1)])
    try:
        mine(cohort, options)
    except NothingFoundError as nothing:
        advised = re.findall(r"--(\S+) ([\d.]+)", str(nothing).partition(". ")[2])
        assert advised
        values = {name.replace("-", "_"): float(text) if "." in text else int(text) for name, text in advised}
        mine(cohort, replace(options, **values))


@pytest.mark.parametrize("rows", [[], [[]], [["a"], ["b"]]])
@pytest.mark.parametrize("closed", [False, True])
def test_visits_of_one_item_make_no_rule(rows, closed):
    with pytest.raises(NothingFoundError, match="No visit holds two items"):
        mine_rules(naive.cohort_of(rows), MiningOptions(min_count=1, closed=closed))
