import re

import numpy as np
import polars as pl
import pytest

from miner.synthetic import CONFOUNDED_PAIR, PLANTED_RULES, generate_cohort, write_extract
from miner.synthetic.generator import CohortSizeError
from ontology import codes


@pytest.fixture(scope="module")
def cohort():
    return generate_cohort(300_000)


@pytest.fixture(scope="module")
def entries(cohort):
    rows, items = cohort.transactions.pairs()
    table = pl.DataFrame([(item.key, item.label) for item in cohort.items], ["code", "title"], orient="row")
    return cohort.visits[rows].hstack(table[items])


def holders(cohort, *keys):
    rows, items = cohort.transactions.pairs()
    wanted = np.isin(items, [cohort.transactions.names.index(key) for key in keys])
    return np.bincount(rows[wanted], minlength=len(cohort.visits)) == len(keys)


def lift(left, right):
    return (left & right).mean() / left.mean() / right.mean()


@pytest.mark.parametrize("visits", [1, 2, 777])
def test_it_has_the_visits_asked_for_and_none_is_empty(visits):
    cohort = generate_cohort(visits)
    assert len(cohort.transactions) == len(cohort.visits) == visits
    assert cohort.transactions.lengths.min() >= 1
    assert cohort.transactions.item_counts.min() >= 1


def test_the_seed_fixes_the_cohort():
    one, same, other = (generate_cohort(500, seed=seed) for seed in (3, 3, 4))
    assert one.transactions.to_baskets() == same.transactions.to_baskets() != other.transactions.to_baskets()
    assert one.visits.equals(same.visits)


def test_it_draws_on_the_items_asked_for():
    assert len(generate_cohort(30_000, items=300).items) == 300


def test_codes_are_real_and_titled(cohort):
    assert all(codes.is_known(item.system, item.code) and item.label for item in cohort.items)


def test_visits_agree_with_their_patients(cohort):
    visits = cohort.visits.join(cohort.patients.with_row_index("patient"), on="patient")
    assert len(visits) == len(cohort.visits) > 2 * len(cohort.patients)
    assert visits["patient"].n_unique() == len(cohort.patients)
    assert (visits["sex"] == visits["sex_right"]).all()
    assert (visits["day"] <= visits["end_day"]).all()
    assert ((visits["day"] - visits["birth_day"]) / 365.25 - visits["age"]).abs().max() < 0.01


@pytest.mark.parametrize(
    ("title", "sensible"),
    [
        ("pregnan|of mother|menopaus|menstrua", (pl.col("sex") == 0) & pl.col("age").is_between(15, 60)),
        ("prostat|testis", (pl.col("sex") == 1) & (pl.col("age") >= 40)),
        ("newborn|infant|neonat", pl.col("age") < 18),
        ("senile|alzheimer", pl.col("age") >= 55),
    ],
)
def test_codes_suit_age_and_sex(entries, title, sensible):
    matching = entries.filter(pl.col("title").str.contains(f"(?i){title}"))
    assert len(matching)
    assert matching.filter(~sensible).is_empty()


def test_planted_rules_have_a_lift(cohort):
    for rule in PLANTED_RULES:
        assert lift(holders(cohort, *rule.antecedent), holders(cohort, rule.consequent)) > 1.8, rule


def test_the_confounded_pair_goes_together_only_through_age(cohort):
    left, right = (holders(cohort, code) for code in CONFOUNDED_PAIR)
    age = cohort.visits["age"].to_numpy()
    band = (age >= 80) & (age < 85)
    assert lift(left, right) > 2
    assert lift(left[band], right[band]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("name", ["cohort.csv", "cohort.csv.gz"])
def test_a_written_extract_reads_back(tmp_path, name, monkeypatch):
    from miner.extracts import read_extract

    monkeypatch.setattr("miner.synthetic.writing.BLOCK", 300)
    cohort = generate_cohort(1000)
    write_extract(cohort, tmp_path / name)
    read = read_extract([tmp_path / name]).cohort

    def visits(each):
        baskets = map(sorted, each.transactions.to_baskets())
        return sorted(zip(each.visits["day"], baskets, strict=True))

    assert visits(read) == visits(cohort)
    assert len(read.patients) == len(cohort.patients)


@pytest.mark.parametrize(("visits", "items"), [(0, 500), (10**9, 500), (10, 5), (10, 10**6)])
def test_a_size_out_of_range_is_refused(visits, items):
    with pytest.raises(CohortSizeError, match=re.escape("A generated cohort")):
        generate_cohort(visits, items=items)
