import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology import code_tables, codes
from ontology.items import System

ICD9, ICD10 = System.ICD9, System.ICD10


@pytest.mark.parametrize(
    ("system", "raw", "code"),
    [
        *((ICD9, raw, "401.9") for raw in ("4019-", "401.9", "4019", " 4019 ")),
        *((ICD10, raw, "I10") for raw in ("i10", "I10-", "I10.")),
        (ICD9, "01882", "018.82"),
        (ICD9, "1882", "188.2"),
        (ICD9, "345.10", "345.10"),
        (ICD9, "38", "038"),
        (ICD9, "8.45", "008.45"),
        (ICD9, "e8490", "E849.0"),
        (ICD9, "v4581", "V45.81"),
        (ICD10, "E119", "E11.9"),
        (ICD10, "s72001a", "S72.001A"),
        (ICD9, "I10", None),
        (ICD9, "-9", None),
        (ICD10, "4019", None),
        (ICD10, "ZZZ1", None),
        (System.SNOMED, "44054006", "44054006"),
        (System.SNOMED, "1.24171E+14", None),
        (System.LOCAL, " x 1 ", "x 1"),
    ],
)
def test_codes_have_one_spelling(system, raw, code):
    assert codes.canonical(system, raw) == code


@given(st.sampled_from(codes.ICD_SYSTEMS), st.text("0123456789EVi.-", max_size=7))
def test_a_spelt_code_spells_as_itself(system, raw):
    code = codes.canonical(system, raw)
    assert code is None or codes.canonical(system, code) == code


def test_every_listed_code_is_well_shaped_and_has_a_title():
    listed = [(ICD9, bare) for bare in code_tables.icd9_titles()]
    listed += [(ICD10, bare) for bare in code_tables.icd10_codes() if len(bare) > 2 and "-" not in bare]
    assert [
        bare for system, bare in listed if not codes.title(system, codes.canonical(system, bare) or "")
    ] == []


@pytest.mark.parametrize(
    ("system", "code", "title"),
    [
        (ICD9, "250", "Diabetes mellitus"),
        (
            ICD9,
            "041.3",
            "Friedländer's bacillus infection in conditions classified elsewhere and of unspecified site",
        ),
        (ICD10, "W19.X", "Unspecified fall"),
        (ICD10, "W19.XXXA", "Unspecified fall, initial encounter"),
        (ICD9, "E119", None),
        (System.CCS, "83", "Epilepsy, convulsions"),
    ],
)
def test_categories_and_cut_codes_have_titles(system, code, title):
    assert codes.title(system, code) == title


def test_parents_run_up_to_the_category_and_skip_placeholders():
    assert codes.parents(ICD9, "250.01") == ("250.0", "250")
    assert codes.parents(ICD10, "T36.0X1A") == ("T36.0X1", "T36.0", "T36")


def test_both_revisions_share_ccs_groups():
    assert codes.ccs_group(ICD9, "401.1") == codes.ccs_group(ICD10, "I10") == ("98", "Essential hypertension")
    assert codes.ccs_group(ICD10, "S72.0")[0] == "226"
    assert codes.ccs_group(ICD9, "250") is None  # with and without complications are two groups


def test_a_code_translates_only_when_it_has_one_equivalent():
    assert codes.translate(ICD9, "401.1") == "I10"
    assert codes.translate(ICD10, "E11.9") == "250.00"
    assert codes.translate(ICD10, "I10") is None


def test_procedures_have_their_own_shape():
    assert codes.canonical_procedure(ICD9, "4701") == "47.01"
    assert codes.procedure_title(ICD9, "47.01") == "Laparoscopic appendectomy"
    assert codes.canonical_procedure(ICD10, "0dtj4zz") == "0DTJ4ZZ"
