"""Inputs that broke other tools."""

import pytest

from miner.extracts import AmbiguousExtractError, UnreadableExtractError
from tests.extracts.views import ages, baskets, dates, labels, sexes, skipped, systems


def test_a_leading_zero_makes_another_code(read):
    assert baskets(read("visit,dx\n1,01882\n1,1882\n")) == [["018.82", "188.2"]]


def test_codes_are_never_floats(read):
    assert baskets(read("visit,dx\n1,345.1\n1,345.10\n1,250.1\n")) == [["250.1", "345.1", "345.10"]]


@pytest.mark.parametrize("rows", ["1,38\n1,8\n2,250\n2,401\n", "1,38\n1,8\n"])
@pytest.mark.parametrize("name", ["icd9", "diag_1", "code"])
def test_categories_get_their_zeros_back(read, name, rows):
    assert baskets(read(f"visit,{name}\n{rows}"))[0] == ["008", "038"]


def test_complete_codes_get_their_zeros_back(read):
    reading = read("visit,dx\n1,389\n1,4019\n1,25000\n2,7054\n2,845\n2,486\n2,4280\n")
    assert baskets(reading) == [["038.9", "250.00", "401.9"], ["070.54", "428.0", "486"]]
    assert list(skipped(reading).values()) == [[6]]
    assert "leading zeros" in reading.report.remarks[0]
    assert baskets(read("visit,dx\n1,389\n1,0389\n1,4019\n")) == [["038.9", "389", "401.9"]]


def test_numbered_items_are_not_taken_for_categories(read):
    assert baskets(read("visit,dx\n1,1\n1,2\n2,3\n2,14\n")) == [["1", "2"], ["14", "3"]]


def test_spellings_of_one_code_are_one_item(read):
    assert baskets(read("visit,dx\n1,4019-\n2,401.9\n3,4019\n4,4019.0\n")) == [["401.9"]] * 4
    assert baskets(read("visit,dx\n1,i10\n2,I10-\n")) == [["I10"]] * 2


def test_the_rest_of_the_column_settles_an_e_code(read):
    assert baskets(read("visit,dx\n1,E119\n2,E030\n3,I10\n")) == [["E11.9"], ["E03.0"], ["I10"]]
    assert baskets(read("visit,dx\n1,E119\n2,E030\n")) == [["E11.9"], ["E03.0"]]
    assert systems(read("visit,dx\n1,E030\n2,4019\n")) == {"401.9": "ICD9CM", "E030": "ICD9CM"}


def test_the_date_settles_an_e_code(read):
    reading = read("visit,date,dx\n1,2012-05-01,E030\n2,2019-05-01,E030\n", keep_systems=True)
    assert baskets(reading) == [["ICD9CM:E030"], ["ICD10CM:E03.0"]]


def test_the_visit_settles_an_e_code_in_a_mixed_column(read):
    reading = read("visit,dx\n1,E030\n1,4019\n2,E030\n2,I10\n", keep_systems=True)
    assert baskets(reading) == [["ICD9CM:401.9", "ICD9CM:E030"], ["ICD10CM:E03.0", "ICD10CM:I10"]]


def test_an_e_code_that_nothing_settles_is_asked_about(read):
    rows = "1,E030\n2,V270\n"
    with pytest.raises(AmbiguousExtractError, match=r"Is E\d+ in row \d") as raised:
        read(f"visit,dx\n{rows}")
    assert (raised.value.questions[0].field, raised.value.questions[0].choices) == (
        "system",
        ("ICD9CM", "ICD10CM"),
    )
    assert baskets(read(f"visit,dx\n{rows}", system="icd10"))[0] == ["E03.0"]


def test_each_row_is_read_under_its_own_version(read):
    mixed = "visit,icd_code,icd_version\n1,E030,9\n2,E030,10\n"
    assert baskets(read(mixed, keep_systems=True)) == [["ICD9CM:E030"], ["ICD10CM:E03.0"]]


def test_mixed_revisions_are_mined_as_one(read):
    reading = read("visit,icd_code,icd_version\n1,4019,9\n2,I10,10\n2,E119,10\n")
    assert baskets(reading) == [["I10"], ["E11.9", "I10"]]
    assert "1 entries were translated" in reading.report.remarks[0]


def test_one_diagnosis_coded_twice_is_one_item(read):
    twice = 'visit,icd9code\n1,"401.9, I10"\n1,"414.00, I25.10"\n2,"V42.7, Z94.4"\n'
    assert baskets(read(twice)) == baskets(read(twice, keep_systems=True)) == [["401.9", "414.00"], ["V42.7"]]


def test_two_diagnoses_in_two_revisions_are_two_items(read):
    assert len(baskets(read('visit,dx\n1,"401.9, E11.9"\n'))[0]) == 2


def test_a_code_that_a_spreadsheet_rounded_is_reported(read):
    reading = read("visit,code\n1,44054006\n1,1.24171E+14\n2,38341003\n2,44054006\n")
    assert baskets(reading) == [["44054006"], ["38341003", "44054006"]]
    assert skipped(reading) == {"code damaged by a spreadsheet (as in 1.24171E+14)": [3]}


def test_ids_that_a_spreadsheet_rounded_are_refused(read):
    with pytest.raises(UnreadableExtractError, match=r"rounded the ids in column claim_id.*row 2"):
        read("claim_id,dx\n1.96661E+14,4019\n1.96661E+14,2724\n")


def test_missing_codes_are_counted(read):
    reading = read("visit,dx\n1,4019\n1,\n1,?\n1,-9\n1,NULL\n1,NA\n")
    assert baskets(reading) == [["401.9"]]
    assert (reading.report.missing, reading.report.skipped) == (5, 5)
    assert skipped(reading) == {"no code": [3, 4, 5, 6, 7]}
    assert read("dx1,dx2,dx3\n4019,?,-9\n2724,NA,\n").report.missing == 3


def test_procedures_and_admitting_diagnoses_are_not_diagnoses(read):
    reading = read("dx01,dx02,pc01,dx_adm,AdmittingDiagnosis,proc_1\n4019,2724,3995,78650,7802,9904\n")
    assert baskets(reading) == [["272.4", "401.9"]]


def test_a_claim_over_several_rows_is_one_visit(read):
    reading = read("clm_id,segment,dx1,dx2\n7,1,4019,2724\n8,1,486,\n7,2,4280,\n")
    assert baskets(reading) == [["272.4", "401.9", "428.0"], ["486"]]


def test_sex_codes_are_strata_with_no_guess(read):
    assert sexes(read("sex,dx1,dx2\n1,4019,\n2,4019,\n,4019,\n")) == ["1", "2", None]


def test_ages_in_bands_and_mixed_units(read):
    written = ["[10-20)", "> 89", "85+", "<1", "6 months", "45 years", "999", "?"]
    reading = read("age,dx1,dx2\n" + "".join(f"{age},4019,\n" for age in written))
    assert ages(reading) == [15, 90, 85, 0.5, 0.5, 45, None, None]
    assert ages(read("age_unit,age,dx1,dx2\n1,30,4019,\n2,6,4019,\n3,1,4019,\n")) == [30, 0.5, 0]


def test_a_code_that_no_vocabulary_knows_is_kept(read):
    reading = read("visit,dx\n1,4019\n1,2724\n1,40177\n2,LOCAL-7\n2,4280\n")
    assert labels(reading)["401.77"] == ""
    assert baskets(reading)[1] == ["428.0", "LOCAL-7"]


def test_a_table_of_attributes_shows_what_would_be_mined(read):
    reading = read("colour,shape\nred,round\nred,flat\nbrown,flat\nbrown,round\n")
    assert reading.report.layout == "attributes"
    assert [item["key"] for item in reading.report.samples[0]["items"]] == ["colour=red", "shape=round"]


def test_an_ambiguous_day_and_month_is_asked_about(read):
    extract = "visit,date,dx\n1,01/02/2024,4019\n2,03/04/2024,4019\n"
    with pytest.raises(AmbiguousExtractError, match=r"01/02/2024.*--date-order"):
        read(extract)
    assert dates(read(extract, date_order="dmy")) == ["2024-02-01", "2024-04-03"]
    assert dates(read(extract, date_order="mdy")) == ["2024-01-02", "2024-03-04"]


def test_dates_both_ways_round_are_refused(read):
    with pytest.raises(UnreadableExtractError, match="both ways round"):
        read("visit,date,dx\n1,13/02/2024,4019\n2,03/14/2024,4019\n")
