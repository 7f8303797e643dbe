"""Exports that are laid out as well-known sources lay out theirs. The rows are invented."""

import pytest

from miner.extracts import AmbiguousExtractError
from tests.extracts.views import ages, baskets, dates, labels, sexes, skipped

MIMIC_III = {
    "ADMISSIONS.csv": """
        ROW_ID,SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME,DEATHTIME,DIAGNOSIS,HOSPITAL_EXPIRE_FLAG,HAS_CHARTEVENTS_DATA
        1,5,105,2150-03-01 10:00:00,2150-03-09 10:00:00,,SEPSIS,0,1
        2,6,106,2160-01-01 08:00:00,2160-01-04 10:00:00,,FEVER,1,1
    """,
    "CALLOUT.csv": "ROW_ID,SUBJECT_ID,HADM_ID,CREATETIME,UPDATETIME\n1,5,105,2150-03-05 10:00:00,\n",
    "DIAGNOSES_ICD.csv": """
        "ROW_ID","SUBJECT_ID","HADM_ID","SEQ_NUM","ICD9_CODE"
        1,5,105,1,"0389"
        2,5,105,2,"V3000"
        3,6,106,1,"3995"
        4,6,106,2,"E8497"
    """,
    "D_ICD_DIAGNOSES.csv": "ROW_ID,ICD9_CODE,SHORT_TITLE,LONG_TITLE\n"
    "1,0389,Septicemia NOS,Unspecified septicemia\n",
    "D_ICD_PROCEDURES.csv": "ROW_ID,ICD9_CODE,SHORT_TITLE,LONG_TITLE\n1,3995,Hemodialysis,Hemodialysis\n",
    "DRGCODES.csv": "ROW_ID,SUBJECT_ID,HADM_ID,DRG_TYPE,DRG_CODE,DESCRIPTION\n1,5,105,HCFA,416,SEPTICEMIA\n",
    "PATIENTS.csv": "ROW_ID,SUBJECT_ID,GENDER,DOB,DOD\n"
    "1,5,F,2100-03-01 00:00:00,\n2,6,M,1860-01-01 00:00:00,\n",
    "PRESCRIPTIONS.csv": """
        ROW_ID,SUBJECT_ID,HADM_ID,STARTDATE,DRUG_TYPE,DRUG,DRUG_NAME_POE,NDC
        1,5,105,2150-03-02 00:00:00,MAIN,Heparin,Heparin,641040025
    """,
    "PROCEDURES_ICD.csv": "ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD9_CODE\n1,5,105,1,3995\n",
}


def test_mimic_iii(read):
    reading = read(MIMIC_III)
    assert baskets(reading) == [["038.9", "V30.00"], ["399.5", "E849.7"]]
    assert labels(reading)["399.5"] == ""
    assert (ages(reading), sexes(reading)) == ([50, 90], ["female", "male"])
    assert dates(reading) == ["2150-03-01", "2160-01-01"]


def test_medications_and_procedures_join_their_visits(read):
    reading = read(MIMIC_III, kinds=["medication", "procedure"])
    assert baskets(reading)[0] == ["038.9", "V30.00", "medication:Heparin", "procedure:39.95"]
    assert labels(reading)["procedure:39.95"] == "Hemodialysis"


def test_eicu(read):
    reading = read(
        {
            "admissionDx.csv": "admissiondxid,patientunitstayid,admitdxname,admitdxtext\n"
            "1,11,Sepsis,Sepsis\n",
            "apachePredVar.csv": "apachepredvarid,patientunitstayid,gender,age\n1,11,1,\n2,12,1,70\n",
            "diagnosis.csv": """
                diagnosisid,patientunitstayid,activeupondischarge,diagnosisoffset,diagnosisstring,icd9code,diagnosispriority
                1,11,True,72,pulmonary|respiratory failure|acute,"518.81, J96.00",Primary
                2,11,False,118,cardiovascular|hypertension,"401.9, I10",Other
                3,12,True,5,surgery|transplant,,Major
                4,12,True,9,endocrine|hypothyroidism,"244.9, E03.9",Major
                5,12,True,9,toxicology|overdose,"E980.2, 965.4",Major
            """,
            "patient.csv": """
                patientunitstayid,patienthealthsystemstayid,gender,age,apacheadmissiondx,hospitaladmittime24,hospitaladmitoffset,unitvisitnumber,uniquepid
                11,1,Female,> 89,Sepsis,15:54:00,-20,1,002-1
                12,2,Female,70,Overdose,08:00:00,0,1,002-1
            """,
        }
    )
    assert baskets(reading) == [["401.9", "518.81"], ["244.9", "965.4", "E980.2"]]
    assert (reading.report.patients, ages(reading), dates(reading)) == (1, [90, 70], [None, None])
    assert sexes(reading) == ["female", "female"]


def test_medicare_claims_of_several_kinds_and_years(read):
    summary = "DESYNPUF_ID,BENE_BIRTH_DT,BENE_DEATH_DT,BENE_SEX_IDENT_CD,SP_CHF\n00A1,19400101,,2,1\n"
    reading = read(
        {
            "2008_Beneficiary_Summary_File.csv": summary,
            "2009_Beneficiary_Summary_File.csv": summary + "00B2,19300101,,1,2\n",
            "Carrier_Claims.csv": """
                DESYNPUF_ID,CLM_ID,CLM_FROM_DT,CLM_THRU_DT,ICD9_DGNS_CD_1,ICD9_DGNS_CD_2,HCPCS_CD_1,LINE_ICD9_DGNS_CD_1
                00B2,887733386680966,20100101,20100101,7245,,97001,7244
            """,
            "Inpatient_Claims.csv": """
                DESYNPUF_ID,CLM_ID,SEGMENT,CLM_FROM_DT,CLM_THRU_DT,CLM_ADMSN_DT,ADMTNG_ICD9_DGNS_CD,CLM_DRG_CD,ICD9_DGNS_CD_1,ICD9_DGNS_CD_2,ICD9_PRCDR_CD_1
                00A1,196661176988405,1,20100101,20100113,20100101,4580,217,7802,V4501,4019
                00A1,196661176988405,2,,,20100101,,217,4280,,
            """,
        }
    )
    assert baskets(reading) == [["724.4", "724.5"], ["428.0", "780.2", "V45.01"]]
    assert (ages(reading), sexes(reading), dates(reading)) == ([80, 70], ["1", "2"], ["2010-01-01"] * 2)


def test_an_nchs_survey_of_the_icd_9_years(read):
    reading = read("""
        VMONTH,VDAYR,AGE,AGEDAYS,AGER,SEX,PATCODE,RFV1,CAUSE1,DIAG1,DIAG2,DIAG13D,DIAG1R,PRDIAG1,MED1,HTN,PATWT
        1,2,55,-7,4,1,1,10501,8889,4019-,25000,401,140190,0,92105,1,3000
        1,3,0,20,1,2,1,10100,-9,V202-,00000,V20,202020,1,-9,0,2000
        2,3,30,-7,3,2,2,10100,-9,V990-,-9,V99,209900,0,-9,0,2000
    """)
    assert baskets(reading) == [["250.00", "401.9"], ["V20.2"], []]
    assert (reading.report.patients, ages(reading), reading.report.measurements) == (3, [55, 0, 30], [])
    assert list(skipped(reading).values()) == [[4]]


def test_a_whole_synthea_export(read):
    reading = read(
        {
            "allergies.csv": "START,PATIENT,ENCOUNTER,CODE,DESCRIPTION\n2019-01-01,p1,e1,419263009,Pollen\n",
            "claims.csv": "Id,PATIENTID,DIAGNOSIS1,DIAGNOSIS2,APPOINTMENTID\nc1,p1,185347001,,e1\n",
            "claims_transactions.csv": "ID,CLAIMID,EPISODEID,PATIENTID\nt1,c1,x,p1\nt2,c2,x,p1\n",
            "conditions.csv": """
                START,STOP,PATIENT,ENCOUNTER,SYSTEM,CODE,DESCRIPTION
                2019-01-01,,p1,e1,http://snomed.info/sct,44054006,Diabetes
                2019-01-01,,p1,e1,http://snomed.info/sct,59621000,Hypertension
            """,
            "encounters.csv": """
                Id,START,STOP,PATIENT,CODE,DESCRIPTION,REASONCODE
                e1,2019-01-01T10:00:00Z,2019-01-01T11:00:00Z,p1,185349003,Check up,
                e2,2021-01-01T10:00:00Z,2021-01-01T11:00:00Z,p1,185349003,Check up,44054006
            """,
            "medications.csv": "START,PATIENT,ENCOUNTER,CODE,DESCRIPTION\n"
            "2019-01-01,p1,e1,860975,Metformin\n",
            "observations.csv": "DATE,PATIENT,ENCOUNTER,CODE,DESCRIPTION,VALUE\n"
            "2019-01-01,p1,e1,39156-5,BMI,31.5\n",
            "patients.csv": "Id,BIRTHDATE,DEATHDATE,SSN,FIRST,GENDER\np1,1969-01-01,,999-00-0000,A,M\n",
            "providers.csv": "Id,NAME,GENDER\nd1,B,F\n",
        },
        kinds=["medication"],
    )
    assert labels(reading) == {
        "44054006": "Diabetes",
        "59621000": "Hypertension",
        "medication:860975": "Metformin",
    }
    assert (ages(reading), sexes(reading)) == ([50], ["male"])
    assert reading.cohort.measurements.rows() == [(0, 17897, "BMI", 31.5)]
    assert reading.cohort.patients["end_day"].to_list() == [18628]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("KEY_NIS,FEMALE,I10_NDX,I10_DX1,I10_DX2,I10_PR1,DXPOA1", "7,1,2,I10,E119,0DTJ4ZZ,Y"),
        ("PRINC_DIAG_CODE,POA_PRINC_DIAG_CODE,OTH_DIAG_CODE_1,ADMITTING_DIAGNOSIS", "I10,Y,E119,R079"),
        (
            "BeneID,ClaimID,ClmAdmitDiagnosisCode,DiagnosisGroupCode,ClmDiagnosisCode_1,ClmDiagnosisCode_2",
            "B,C,R079,201,I10,E119",
        ),
        ("CLM_ID,PRNCPAL_DGNS_CD,ICD_DGNS_CD1,ICD_DGNS_VRSN_CD1,ICD_DGNS_CD2", "1,I10,I10,0,E119"),
        ("DIAG1,DIAG2,DIAG3,HDDIAG1,REFERRAL_DX", "I10,E119,-15,R079,R51"),
        ("PATID,DX1,DX2,DX_TYPE,RAW_DX", "1,I10,E119,10,R51"),
        ("PRINC_DIAG_CODE,OTH_DIAG_CODE_1,PRINC_SURG_PROC_CODE,PRINC_ICD9_CODE", "I10,E119,3995,3995"),
        ("DIAG1,DIAG2,DIAGSC1,DX_Visit_Reason1", "I10,E119,8952,R51"),
        ("EPIKEY,STARTAGE,DIAG_01,DIAG_02,OPERTN_01", "1,40,I10X,E119,W371"),
        ("MRN,Primary Diagnosis,Secondary Diagnosis", "1,I10 - Essential hypertension,E11.9 Type 2 diabetes"),
    ],
)
def test_diagnosis_columns_of_claims_and_discharge_files(read, header, row):
    assert baskets(read(f"{header}\n{row}\n")) == [["E11.9", "I10"]]


def test_columns_with_unknown_names_are_told_by_their_values(read):
    assert baskets(read("Fall;Schlüssel\n7;I10\n7;E11.9\n8;J45.9\n")) == [["E11.9", "I10"], ["J45.9"]]


def test_local_codes_take_their_names_from_a_dictionary(read):
    reading = read(
        {
            "visits.csv": "visit_id,dx_code\n1,401\n1,502\n2,401\n",
            "names.csv": "dx_code,name\n401,Sprained ankle\n502,Migraine\n",
        }
    )
    assert labels(reading) == {"401": "Sprained ankle", "502": "Migraine"}


def test_tables_that_are_joined_by_their_own_ids(read):
    reading = read(
        {
            "visit_diagnoses.csv": "id,visit_id,diagnosis_id\n1,1,1\n2,1,2\n3,2,1\n",
            "diagnosis_codes.csv": "diagnosis_id,icd10_code,description\n1,I10,High\n2,E11.9,Sugar\n",
            "visits.csv": "id,patient_id,date\n1,2,2020-01-01\n2,1,2020-01-01\n",
            "patients.csv": "id,sex,dob\n1,F,2000-01-01\n2,M,1950-01-01\n",
        }
    )
    assert baskets(reading) == [["E11.9", "I10"], ["I10"]]
    assert (sexes(reading), ages(reading)) == (["male", "female"], [70, 20])


def test_years_of_one_survey_are_read_together_and_a_copy_is_not(read):
    files = {"2009.csv": "age,dx1,dx2\n50,4019,\n", "2010.csv": "age,dx1,dx2,dx3\n60,4280,,486\n"}
    assert baskets(read(files)) == [["401.9"], ["428.0", "486"]]
    assert baskets(read(files | {"old/2009.csv": files["2009.csv"]})) == [["401.9"], ["428.0", "486"]]


@pytest.mark.parametrize(
    ("files", "field", "answer"),
    [
        (
            {"a_diagnoses.csv": "hadm_id,dx\n1,4019\n", "b_diagnoses.csv": "stay_id,dx\n1,4280\n"},
            "table",
            "a_diagnoses.csv",
        ),
        ("patient_id,member_id,dx\n1,1,4019\n2,1,4019\n", "patient", "member_id"),
        ("ward,bed,dx\nA,b,4019\nA,b,4019\n", "visit", "bed"),
        ("visit_id,first,second\n1,4019x,b\n", "codes", "first"),
    ],
)
def test_two_plausible_readings_are_asked_about(read, files, field, answer):
    with pytest.raises(AmbiguousExtractError) as raised:
        read(files)
    (question,) = raised.value.questions
    assert question.field == field
    assert answer in question.choices
    assert read(files, **{field: answer}).report.items == 1


def test_readmissions_are_linked_to_their_patient(read):
    report = read("KEY_NRD,NRD_VisitLink,I10_DX1,I10_DX2\n1,ab,I10,\n2,ab,E119,I10\n").report
    assert (report.visits, report.patients) == (2, 1)


def test_units_count_only_beside_the_age(read):
    assert ages(read("AGE,UNITS,DX1,DX2\n6,2,486,\n")) == [0.5]
    assert ages(read("AGE,DX1,DX2,UNITS\n6,486,,2\n")) == [6]


def test_medicare_drug_events_are_medications(read):
    files = {
        "claims.csv": "DESYNPUF_ID,CLM_ID,ICD9_DGNS_CD_1,ICD9_DGNS_CD_2\nA,1,4019,\n",
        "Prescription_Drug_Events.csv": "DESYNPUF_ID,PDE_ID,SRVC_DT,PROD_SRVC_ID\nA,2,20090105,00000000001\n",
    }
    reading = read(files, kinds="medication")
    assert (baskets(reading)[1], dates(reading)[1]) == (["medication:00000000001"], "2009-01-05")


def test_names_in_another_script_do_not_make_codes_local(read):
    assert baskets(read("visit,dx,description\n1,4019,高血压\n1,4280,CHF\n")) == [["401.9", "428.0"]]


def test_a_table_about_diseases_is_not_one_of_visits(read):
    files = {
        "cases.csv": "Disease,Symptom_1,Symptom_2\nFlu,cough,fever\nFlu,cough,\n",
        "advice.csv": "Disease,Precaution\nFlu,rest\nCold,rest\n",
    }
    assert baskets(read(files)) == [["Flu", "cough", "fever"], ["Flu", "cough"]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("EPISODE", "1 2 -9"),
        ("ADMIT", "-7 3 1"),
        ("DISCHARGE", "2016Q1"),
        ("PT", "0"),
        ("patient_type_id", "3 4"),
    ],
)
def test_a_class_of_visits_does_not_merge_them(read, name, values):
    rows = "".join(f"{value},4019,486\n" for value in values.split() * 40)
    report = read(f"{name},DIAG1,DIAG2\n{rows}").report
    assert report.visits == report.patients == rows.count("\n")


def test_a_column_called_admission_may_hold_ids_or_dates(read):
    assert read("admission,dx\n" + "".join(f"{row // 3},4019\n" for row in range(90))).report.visits == 30
    assert dates(read("mrn,admission,dx\n1,2020-01-15,4019\n")) == ["2020-01-15"]
