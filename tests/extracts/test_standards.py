"""OMOP and FHIR."""

import json

import pytest

from miner.extracts import UnreadableExtractError
from tests.extracts.views import ages, baskets, dates, labels, sexes, skipped

OMOP = {
    "condition_occurrence.csv": """
        person_id,condition_concept_id,condition_start_date,visit_occurrence_id,condition_source_value
        1,201826,2020-03-01,10,E11.22
        1,46271022,2020-03-01,10,E11.22
        1,320128,2020-03-01,10,I10
        2,0,2021-05-02,,J45.909
        2,320128,2021-05-02,,I10
        2,0,2021-06-02,,
    """,
    "concept.csv": "concept_id\tconcept_name\tvocabulary_id\tconcept_code\n"
    '0\tNo matching concept\tNone\tNo matching concept\n7\t"Quoted" name\tSNOMED\t1\n'
    "201826\tType 2 diabetes\tSNOMED\t44054006\n46271022\tChronic kidney disease\tSNOMED\t709044004\n"
    "320128\tEssential hypertension\tSNOMED\t59621000\n1503297\tmetformin\tRxNorm\t6809\n",
    "person.csv": "person_id,gender_concept_id,year_of_birth\n1,8532,1960\n2,8507,1981\n3,8507,1990\n",
    "drug_exposure.csv": "person_id,drug_concept_id,drug_exposure_start_date,visit_occurrence_id\n"
    "1,1503297,2020-03-01,10\n",
}


def test_omop_concept_zero_falls_back_to_the_source_value(read):
    reading = read(OMOP)
    assert baskets(reading) == [["44054006", "59621000", "709044004"], ["59621000", "J45.909"]]
    assert skipped(reading) == {"no code": [7]}
    assert (sexes(reading), ages(reading)) == (["female", "male"], [59.7, 39.8])
    assert (reading.report.layout, reading.report.patients, len(reading.cohort.patients)) == ("omop", 2, 3)


def test_concepts_of_one_source_code_make_no_rule(read):
    cohort = read(OMOP).cohort
    assert [[cohort.items[each].key for each in group] for group in cohort.same_source] == [
        ["44054006", "709044004"]
    ]


def test_omop_drugs_are_read_on_request(read):
    reading = read(OMOP, kinds=["medication"])
    assert "medication:6809" in baskets(reading)[0]
    assert labels(reading)["medication:6809"] == "metformin"


def test_omop_eras_stand_in_for_occurrences(read):
    eras = "CONDITION_ERA_ID,PERSON_ID,CONDITION_CONCEPT_ID,CONDITION_ERA_START_DATE\n"
    eras += "1,1,201826,20200301\n2,1,320128,20200301\n3,1,320128,20210301\n"
    assert baskets(read({"eras.csv": eras, "concept.csv": OMOP["concept.csv"]})) == [
        ["44054006", "59621000"],
        ["59621000"],
    ]
    assert baskets(read({"eras.csv": eras})) == [["201826", "320128"], ["320128"]]


def condition(code, patient, encounter=None, **more):
    coding = [{"system": "http://snomed.info/sct", "code": code, "display": f"Name of {code}"}]
    resource = {"resourceType": "Condition", "subject": {"reference": patient}, "code": {"coding": coding}}
    return resource | ({"encounter": {"reference": encounter}} if encounter else {}) | more


def test_a_bundle_follows_its_references(read):
    both = [{"system": "http://snomed.info/sct", "code": "38341003"}]
    both += [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": "I10"}]
    refuted = {"coding": [{"code": "refuted"}]}
    visit = {"resourceType": "Encounter", "id": "e", "subject": {"reference": "urn:uuid:aa"}}
    visit |= {
        "period": {"start": "2020-01-01T23:30:00-05:00"},
        "diagnosis": [{"condition": {"reference": "Condition/c"}}],
    }
    resources = [
        ("urn:uuid:aa", {"resourceType": "Patient", "id": "p", "gender": "female", "birthDate": "1970"}),
        ("urn:uuid:bb", visit),
        (None, condition("44054006", "urn:uuid:aa", "urn:uuid:bb")),
        (None, condition("", "Patient/p", "Encounter/e/_history/2") | {"code": {"coding": both}}),
        (None, condition("", "Patient/p", id="c") | {"code": {"text": "Cough, dry"}}),
        (None, condition("195967001", "Patient/p", "Encounter/e", verificationStatus=refuted)),
    ]
    bundle = {
        "resourceType": "Bundle",
        "entry": [{"fullUrl": url, "resource": each} for url, each in resources],
    }
    reading = read({"patient.json": json.dumps(bundle, indent=2)})
    assert baskets(reading) == [["44054006", "Cough, dry", "I10"]]
    assert (dates(reading), ages(reading), sexes(reading)) == (["2020-01-01"], [49.5], ["female"])
    assert reading.report.skipped == 1


def test_bulk_files_give_medications_on_request(read):
    drug = {
        "resourceType": "Medication",
        "id": "m",
        "code": {"coding": [{"code": "6809", "display": "metformin"}]},
    }
    request = {"resourceType": "MedicationRequest", "subject": {"reference": "Patient/p"}}
    request |= {
        "encounter": {"reference": "Encounter/e"},
        "medicationReference": {"reference": "Medication/m"},
    }
    files = {
        "Condition.ndjson": json.dumps(condition("44054006", "Patient/p", "Encounter/e")),
        "MedicationRequest.ndjson": json.dumps(request) + "\n" + json.dumps(drug),
    }
    assert baskets(read(files)) == [["44054006"]]
    assert baskets(read(files, kinds="medication")) == [["44054006", "medication:6809"]]


@pytest.mark.parametrize(
    ("second", "cause"),
    [('{"resourceType": "Cond', "JSON"), ('{"resourceType": "Condition", "subject": 7}', "FHIR resource")],
)
def test_a_broken_line_is_named(read, second, cause):
    with pytest.raises(UnreadableExtractError, match=f"Line 2 of c.ndjson is not.* {cause}"):
        read({"c.ndjson": json.dumps(condition("44054006", "Patient/p")) + "\n" + second})


def test_an_omop_query_brings_its_own_names_and_ages(read):
    reading = read("""
        person_id,condition_concept_id,standard_concept_name,standard_concept_code,standard_vocabulary,gender,age
        1,201826,Type 2 diabetes,44054006,SNOMED,F,60
    """)
    assert labels(reading) == {"44054006": "Type 2 diabetes"}
    assert (ages(reading), sexes(reading)) == ([60], ["female"])


def test_references_by_identifier_and_systems_by_oid(read):
    old = {"coding": [{"system": "urn:oid:2.16.840.1.113883.6.103", "code": "4019"}]}
    patient = "Patient?identifier=https://example.org/mrn|77"
    resources = [
        condition("", patient, "Encounter/e", onsetDateTime="2001-05-01") | {"code": old},
        {"resourceType": "Encounter", "id": "e", "period": {"start": "2010-01-01"}},
        {"resourceType": "Patient", "id": "p", "identifier": [{"value": "77"}], "birthDate": "1970-01-01"},
    ]
    reading = read({"all.ndjson": "\n".join(map(json.dumps, resources))})
    assert (baskets(reading), dates(reading), ages(reading)) == ([["401.9"]], ["2010-01-01"], [40])
