from random import Random

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from miner.extracts import Mapping, UnreadableExtractError, arrays, describe_extract
from miner.extracts.errors import InvalidMappingError
from tests.extracts.views import ages, baskets, labels, sexes, skipped, systems

CODES = [["250.00", "401.9"], ["401.9"], ["272.4", "401.9", "V58.61"]]
WORDS = [["cough", "sore throat"], ["cough"], ["cough", "fever", "sore throat"]]
WORDED = "cough,sore throat\ncough\nfever,cough,sore throat\n"


@pytest.mark.parametrize(
    ("layout", "extract", "expected"),
    [
        ("long", "visit,dx\n1,4019\n2,4019\n3,V5861\n1,25000\n3,2724\n3,4019\n3,4019\n", CODES),
        ("long", "1,4019\n1,25000\n2,4019\n3,V5861\n3,2724\n3,4019\n", CODES),
        ("long", "visit,dx\n1,4019\n,25000\n2,4019\n3,V5861\n,2724\n,4019\n", CODES),
        ("long", "patient,visit,dx\nA,1,4019\nA,1,25000\nA,2,4019\nB,1,V5861\nB,1,2724\nB,1,4019\n", CODES),
        ("wide", "dx1,dx2,dx3\n4019,25000,\n4019\nV5861,2724,4019\n", CODES),
        ("wide", "visit,diagnoses\n1,4019,25000\n2,4019\n3,V5861,2724,4019\n", CODES),
        ("flags", "id,401.9,250.00,272.4,V58.61\n1,1,1,0,0\n2,1,0,0,0\n3,1,0,1,1\n", CODES),
        ("flags", "cough,fever,sore throat\nYes,No,Yes\nYes,No,No\nYes,Yes,Yes\n", WORDS),
        ("list", "visit,codes\n1,4019;25000\n2,4019\n3,V5861 2724|4019\n", CODES),
        ("list", "visit,dx\n1,\"['4019', '25000']\"\n2,['4019']\n3,\"['V5861', '2724', '4019']\"\n", CODES),
        ("list", 'id,symptoms\n1,"cough, sore throat"\n2,cough\n3,"fever, cough, sore throat"\n', WORDS),
        ("basket", "401.9 250.00\n401.9\nV58.61  272.4 401.9 \n", CODES),
        ("basket", "Export of 3 visits\n401.9 250.00\n401.9\nV58.61 272.4 401.9\n", CODES),
        ("basket", "T1,4019,25000\nT2,4019\nT3,V5861,2724,4019\n", CODES),
        ("basket", 'cough,"sore throat"\n\nCOUGH\nfever, cough,sore  throat.\n', WORDS),
        ("basket", "Clinic export 2024\n" + WORDED, WORDS),
        ("basket", "Flu season, 2024\n" + WORDED, WORDS),
        ("basket", "Ward Seven\n" + WORDED, WORDS),
        ("basket", "gout\n" + WORDED, [["gout"], *WORDS]),
        ("basket", "0,1,2\n" + WORDED, WORDS),
        ("basket", ",0,1,2\n0,cough,sore throat\n1,cough\n2,fever,cough,sore throat\n", WORDS),
        ("basket", WORDED + "\nSource: ward records\n", WORDS),
        ("basket", WORDED + "total deafness\n", [*WORDS, ["total deafness"]]),
        ("basket", '"cough,sore throat"\n"cough"\n"fever,cough,sore throat"\n', WORDS),
        ("basket", 'cough,sore throat,Remarks\n"cough",,seen\nfever,cough,late,sore throat\n', WORDS),
        ("basket", "Clinic report\na b\nb c\na c d\n", [["a", "b"], ["b", "c"], ["a", "c", "d"]]),
        ("basket", "0 1 2 3\n4 5\n6 7\n", [["0", "1", "2", "3"], ["4", "5"], ["6", "7"]]),
        ("flags", "cough,fever,sore throat,Remarks\n1,0,1,x\n\uff11,0,0,x\n1,1,1,x\n", WORDS),
        (
            "flags",
            "Disease,cough,fever,Result\nFlu,Yes,No,a\nFlu,No,Yes,a\n",
            [["Flu", "cough"], ["Flu", "fever"]],
        ),
        (
            "wide",
            "Item(s),Item 1,Item 2,Item 3\n2,cough,sore throat\n1,cough\n3,fever,cough,sore throat\n",
            WORDS,
        ),
        (
            "wide",
            "Disease,Symptom_1,Symptom_2\nFlu,cough,fever\nFlu,cough,\n",
            [["Flu", "cough", "fever"], ["Flu", "cough"]],
        ),
        ("long", "visit,icd10,icd10_category\n1,E119,E11\n1,I10,I10\n", [["E11.9", "I10"]]),
        ("long", "mrn,seen_on,dx\n1,2020-01-15,486\n1,2020-03-15,4019\n", [["486"], ["401.9"]]),
        ("long", "mrn,appointment_id,dx\n1,7,486\n1,8,4019\n", [["486"], ["401.9"]]),
        (
            "attributes",
            "smoking,lung disease\n1,2\n2,1\n2,2\n",
            [
                ["lung disease=2", "smoking=1"],
                ["lung disease=1", "smoking=2"],
                ["lung disease=2", "smoking=2"],
            ],
        ),
        ("basket", "1 5\n2 5\n3 6\n", [["1", "5"], ["2", "5"], ["3", "6"]]),
        ("basket", "a,b\nc,d\nc,d\n", [["a", "b"], ["c", "d"], ["c", "d"]]),
        ("basket", 'a,"b\nc"\na\n', [["a", "b c"], ["a"]]),
        ("long", "visit,item\n1,x\n1,y\n", [["x", "y"]]),
        ("long", "visit,description\n1,Asthma\n1,Gout\n", [["Asthma", "Gout"]]),
        ("long", "visit,height,dx\n1,5'10\",4019\n1,6,2724\n", [["272.4", "401.9"]]),
        ("long", '"visit" "dx"\n"1" 7 "4019"\n"2" 7 "2724"\n', [["272.4", "401.9"]]),
        ("basket", "3 0 1\n3\n", [["0", "1", "3"], ["3"]]),
        ("basket", "a,b\nb,c\nweight,a\n", [["a", "b"], ["b", "c"], ["a", "weight"]]),
        ("basket", "weight,age\nage,cough\nweight\n", [["age", "weight"], ["age", "cough"], ["weight"]]),
    ],
)
def test_each_layout_is_recognised(read, layout, extract, expected):
    reading = read(extract)
    assert (reading.report.layout, baskets(reading)) == (layout, expected)


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sets(st.sampled_from(["401.9", "250.00", "038.9", "V58.61", "486"])), min_size=1, max_size=8),
    st.randoms(use_true_random=False),
)
def test_layouts_agree_on_any_visits(read, visits, random):
    visits = [sorted(visit | {"428.0"}) for visit in visits]
    rows = [f"{number},{code}\n" for number, visit in enumerate(visits) for code in visit]
    long = "visit_id,dx\n" + "".join(random.sample(rows, len(rows)))
    wide = "dx1,dx2,dx3,dx4,dx5,dx6\n" + "".join(",".join(visit) + "\n" for visit in visits)
    plain = "".join(" ".join(visit) + "\n" for visit in visits)
    assert sorted(baskets(read(long))) == sorted(visits)
    assert baskets(read(wide)) == baskets(read(plain)) == visits


def test_a_patient_and_a_day_make_a_visit(read):
    extract = "patient,date,dx\nA,2020-01-01 09:00,4019\nA,2020-01-01 17:00,2724\nA,2020-02-01,486\n,,4280\n"
    assert baskets(read(extract)) == [["272.4", "401.9"], ["486"]]
    assert skipped(read(extract)) == {"no patient or visit id": [5]}
    assert baskets(read(extract, date="none")) == [["272.4", "401.9", "486"]]


def test_a_comma_in_a_diagnosis_does_not_make_a_list(read):
    reading = read(
        'visit,diagnosis\n1,"Diabetes, type 2"\n1,Asthma\n2,"DIABETES,  TYPE 2"\n3,"Diabetes, type 2"\n'
    )
    assert baskets(reading) == [["Asthma", "Diabetes, type 2"], ["Diabetes, type 2"], ["Diabetes, type 2"]]
    assert set(systems(reading).values()) == {"TEXT"}


def test_a_mapping_overrides_what_is_recognised(read):
    extract = "who,dx1,rfv1,rfv2,htn,insulin,sex\nA,4019,10,20,1,Steady,F\nA,4280,10,,0,No,F\n"
    reading = read(extract, codes="RFV*", flags="htn", medications="insulin", patient="WHO", sex="none")
    assert baskets(reading) == [["10", "20", "htn", "medication:insulin"], ["10"]]
    assert (reading.report.patients, sexes(reading)) == (1, [None, None])


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"codez": "dx"}, "no field 'codez'"),
        ({"layout": "tall"}, "one of long, wide"),
        ({"codes": [7]}, "must be text"),
        ({"keep_notes": "yes"}, "true or false"),
        ({"codes": "diag"}, "no column 'diag'.*visit, dx"),
        ({"table": "other"}, "no table 'other'"),
        ({"kinds": "medication"}, "No column of medications"),
    ],
)
def test_a_wrong_mapping_is_explained(read, mapping, message):
    with pytest.raises(InvalidMappingError, match=message):
        read("visit,dx\n1,4019\n", **mapping)


def test_a_mapping_survives_json():
    written = {"layout": "wide", "codes": ["dx*"], "system": "ICD9CM", "keep_systems": True}
    assert Mapping.from_dict(written | {"age": "", "flags": []}).to_dict() == written


def test_tables_and_columns_are_listed_for_correction(write):
    assert describe_extract([write("a.csv", "Title\n\nvisit,dx\n1,4019\n")]) == [
        {"name": "a.csv", "columns": ["visit", "dx"]}
    ]


def test_an_extract_with_no_items_says_why(read):
    with pytest.raises(UnreadableExtractError, match=r"no items to mine\. 2 skipped: no code"):
        read("visit,dx\n1,NA\n2,?\n", codes="dx")


def test_conditions_by_day_keep_everyone_who_was_followed(read):
    cohort = read(
        {
            "people.csv": "id,age,male,bmi,case.id,income,futime,status\n"
            "1,50,0,31.5,2,9,400,0\n2,60,1,NA,2,8,900,1\n",
            "labs.csv": "id,days,test,value\n1,-10,hdl,40\n2,5,hdl,55\n",
            "events.csv": "id,days,event\n1,-365,htn\n1,200,diabetes\n",
        }
    ).cohort
    assert not cohort.calendar
    assert cohort.transactions.to_baskets() == [["htn"], ["diabetes"]]
    assert cohort.visits["day"].to_list() == [-365, 200]
    assert cohort.patients.rows() == [(-18262, 0, 400), (-21915, 1, 900)]
    assert cohort.measurements.rows() == [(0, 0, "bmi", 31.5), (0, -10, "hdl", 40), (1, 5, "hdl", 55)]


def test_a_table_of_times_and_events(read):
    reading = read("age,sex,smoker,htn,bmi,income,time,event\n50,F,1,0,30,7,730,1\n60,M,0,0,22,8,100,0\n")
    cohort = reading.cohort
    assert baskets(reading) == [["smoker"], [], ["event"]]
    assert cohort.visits.select("patient", "day").rows() == [(0, 0), (1, 0), (0, 730)]
    assert (ages(reading), cohort.patients["end_day"].to_list()) == ([50, 60, 52], [730, 100])
    assert cohort.measurements.rows() == [(0, 0, "bmi", 30), (1, 0, "bmi", 22)]


def test_follow_up_may_be_in_years_and_measurements_named(read):
    extract = "id,htn,smoker,score,years,died\n1,1,0,7,2.5,1\n2,0,1,3,1,0\n"
    cohort = read(extract, end="years", event="died", measurements="score").cohort
    assert cohort.patients["end_day"].to_list() == [913, 365]
    assert cohort.measurements["value"].to_list() == [7, 3]


NOTES = 'note_id,text\n1,"Has asthma and hypertension. Denies chest pain."\n2,Her mother had asthma.\n'


def test_notes_give_the_conditions_that_they_affirm(read):
    reading = read(NOTES)
    assert [[labels(reading)[key] for key in basket] for basket in baskets(reading)] == [
        ["Asthma", "Hypertension"],
        [],
    ]
    assert reading.cohort.notes is None
    assert read(NOTES, keep_notes=True).cohort.notes[1] == "Her mother had asthma."


def test_notes_beside_codes_are_read_on_request(read):
    files = {
        "dx.csv": "visit_id,dx\n1,4019\n",
        "letters.csv": "visit_id,text\n1,She has had asthma for years.\n",
    }
    assert baskets(read(files)) == [["401.9"]]
    assert baskets(read(files, notes="letters:text")) == [["401.9", "D001249"]]


def test_a_copied_note_is_counted_once(read):
    note = "She has asthma. " * 20
    reading = read(f"note_id,text\n1,{note}\n2,{note}\n3,\n")
    assert (reading.report.visits, skipped(reading)) == (1, {"copy of an earlier note": [3], "no note": [4]})


def test_what_is_guessed_about_baskets_is_said(read):
    remarks = read("# Made today\nT1,a,b\nT2,a\nT3,b\n").report.remarks
    assert ["row 2" in remarks[0], "its id" in remarks[1]] == [True, True]


def test_an_unclear_flag_is_reported_and_its_column_kept(read):
    reading = read("htn,copd,asthma,stage\nYes,Yes,No,1\nNo,Not sure,Yes,0\nNo,Yes,No,9\nYes,No,No,0\n")
    assert baskets(reading) == [["copd", "htn"], ["asthma"], ["copd"], ["htn"]]
    assert skipped(reading) == {"neither yes nor no": [3]}
    assert "left out: stage" in reading.report.remarks[0]


def test_a_column_of_few_values_is_no_visit_id(read):
    assert read("ward,dx\n" + "A,4019\nB,486\n" * 60).report.visits == 120
    assert read("ward,sex,dx\nA,F,4019\nA,M,486\n").report.visits == 2


def test_merging_a_patients_rows_is_said(read):
    assert "are one visit" in read("patient,dx\nA,4019\nA,486\n").report.remarks[0]


def test_rows_of_procedures_among_diagnoses_are_skipped(read):
    reading = read("visit,code_type,code\n1,ICD9CM,4019\n1,ICD9Proc,3995\n1,CPT,99213\n1,ICD9CM,486\n")
    assert baskets(reading) == [["401.9", "486"]]
    assert skipped(reading) == {"code of a procedure, drug or test": [3, 4]}


@pytest.mark.parametrize("buckets", [1, 3, 1 << 20])
def test_rows_are_numbered_rightly_when_hashes_collide(monkeypatch, buckets):
    hash_rows = pl.DataFrame.hash_rows
    monkeypatch.setattr(pl.DataFrame, "hash_rows", lambda keys, seed: hash_rows(keys, seed) % buckets * 1024)
    rows = [(random.choice(["a", "b", None]), random.randrange(9)) for random in map(Random, range(200))]
    numbers, firsts = arrays.number_rows(pl.DataFrame(rows, schema=["patient", "visit"], orient="row"))
    distinct = list(dict.fromkeys(rows))
    assert numbers.tolist() == [distinct.index(row) for row in rows]
    assert firsts.tolist() == [rows.index(row) for row in distinct]
