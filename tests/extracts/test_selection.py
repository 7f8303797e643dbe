import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest

from miner.extracts import Selection, arrays, load_snapshot, save_snapshot, select
from miner.extracts.errors import InvalidSelectionError, UnreadableSnapshotError
from ontology.items import Item, System

EXTRACT = """
    patient,visit,date,age,sex,bmi,dx1,dx2,drug,note
    secret-a,secret-1,2019-12-31,64.9,F,30,42822,4280,aspirin,Has asthma.
    secret-b,secret-2,2020-01-01,40,M,20,4019,25040,,
    secret-a,secret-3,2020-06-01,65.4,F,31,4019,,,
"""


@pytest.fixture
def cohort(read):
    return read(EXTRACT).cohort


def chosen(cohort, concepts=None, **fields):
    return select(cohort, Selection.from_dict(fields), concepts)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"level": "category"}, [["428"], ["250", "401"], ["401"]]),
        ({"level": "ccs"}, [["CCS:108"], ["CCS:50", "CCS:98"], ["CCS:98"]]),
        ({"unit": "patient"}, [["401.9", "428.0", "428.22"], ["250.40", "401.9"]]),
        ({"min_age": 41, "max_age": 64}, [["428.0", "428.22"]]),
        ({"only_sex": "M"}, [["250.40", "401.9"]]),
        (
            {"from_date": "2020-01-01", "to_date": "2020-06-01", "unit": "patient"},
            [["401.9"], ["250.40", "401.9"]],
        ),
    ],
)
def test_levels_units_and_ranges(cohort, fields, expected):
    assert chosen(cohort, **fields).transactions.to_baskets() == expected
    assert Selection.from_dict(fields).to_dict().items() >= fields.items()


def test_patients_and_measurements_follow_their_visits(cohort):
    men = chosen(cohort, only_sex="male")
    assert (men.visits["patient"].to_list(), men.patient_ids.to_list()) == ([0], ["secret-b"])
    assert men.measurements.select("patient", "value").rows() == [(0, 20)]


def test_the_concepts_of_one_code_make_no_rule(cohort):
    concepts = {"250.40": [Item(each, System.MESH, each) for each in ("D003924", "D003928")]}
    by_concept = chosen(cohort, concepts, level="mesh")
    assert by_concept.transactions.to_baskets()[1] == ["401.9", "D003924", "D003928"]
    assert [[by_concept.items[each].key for each in group] for group in by_concept.same_source] == [
        ["D003924", "D003928"]
    ]


def test_kinds_are_selected(read):
    cohort = read(EXTRACT, kinds="medication").cohort
    assert chosen(cohort, only_kinds="medication").transactions.to_baskets() == [
        ["medication:aspirin"],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"only_sex": "female"}, "codes sex as 1 and 2"),
        ({"min_age": 90}, "No visit"),
        ({"from_date": "2020-01-01"}, "no calendar dates"),
        ({"from_date": "soon"}, "not a valid from_date"),
        ({"min_age": 5, "max_age": 4}, "lowest age"),
    ],
)
def test_a_selection_that_cannot_be_made_is_explained(read, fields, message):
    with pytest.raises(InvalidSelectionError, match=message):
        chosen(read("age,sex,dx1,dx2\n50,1,4019,\n60,2,4019,\n").cohort, **fields)


def test_patients_are_counted_once_for_each_item(read):
    cohort = read("patient,visit,dx\nA,1,4019\nB,2,4019\nA,3,4019\nA,3,486\n").cohort
    assert cohort.patient_counts.tolist() == [2, 1]


def test_equal_rows_share_a_number():
    keys = pl.DataFrame(np.random.default_rng(0).integers(0, 6, (300, 2))).cast(pl.String)
    order = dict.fromkeys(keys.rows())
    numbers, firsts = arrays.number_rows(keys)
    assert numbers.tolist() == [list(order).index(row) for row in keys.rows()]
    assert firsts.tolist() == [keys.rows().index(row) for row in order]


def saved(cohort):
    file = io.BytesIO()
    save_snapshot(cohort, file)
    return io.BytesIO(file.getvalue())


def test_a_snapshot_holds_all_but_the_ids(read):
    cohort = read(EXTRACT, kinds="medication", notes="note", keep_notes=True).cohort
    loaded = load_snapshot(saved(cohort))
    assert loaded.transactions.to_baskets() == cohort.transactions.to_baskets()
    assert (loaded.items, loaded.sexes, loaded.calendar) == (cohort.items, cohort.sexes, True)
    for name in ("visits", "patients", "measurements", "notes"):
        assert getattr(loaded, name).equals(getattr(cohort, name))
    assert (loaded.patient_ids, loaded.visit_ids) == (None, None)
    assert b"secret" not in saved(cohort).getvalue()


def test_a_later_or_damaged_snapshot_is_refused(cohort):
    later = io.BytesIO()
    with zipfile.ZipFile(later, "w") as archive:
        archive.writestr("cohort.json", json.dumps({"version": 2}))
    with pytest.raises(UnreadableSnapshotError, match="later release"):
        load_snapshot(later)
    with pytest.raises(UnreadableSnapshotError, match="damaged"):
        load_snapshot(io.BytesIO(saved(cohort).getvalue()[:-99]))
