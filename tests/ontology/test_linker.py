import csv
import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from mir_web.commands import link, load_vocabulary
from ontology.items import Item, Kind, System
from ontology.linker import Linker
from ontology.links import CONFIDENCE_FLOOR

ICD9, ICD10 = System.ICD9, System.ICD10


def concepts(mesh, names):
    return tuple(mesh.find(name) for name in names.split(" + ") if name)


@pytest.mark.parametrize(
    ("text", "names", "how"),
    [
        ("  ASTHMA ", "Asthma", "exact"),
        ("Gout (disorder)", "Gout", "exact"),
        ("Iron deficiency anaemia", "Anemia, Iron-Deficiency", "exact"),
        ("Fish oil", "Fish Oils", "exact"),
        ("cirrhosis", "Liver Cirrhosis", "exact"),
        ("Anemia NOS", "Anemia", "wording"),
        ("Personal history of malignant neoplasm of breast", "Breast Neoplasms", "wording"),
        ("Duodenitis, without mention of hemorrhage", "Duodenitis", "wording"),
        ("Concussion with no loss of consciousness", "Brain Concussion", "wording"),
        ("bladder inflammation", "Cystitis", "wording"),
        ("Metformin hydrochloride 500 MG Oral Tablet", "Metformin", "wording"),
        ("abd pain", "Abdominal Pain", "abbreviation"),
        ("T2DM", "Diabetes Mellitus, Type 2", "abbreviation"),
        ("Recurrent urinary tract infection", "Urinary Tract Infections", "broader"),
        ("Nausea with vomiting", "Nausea + Vomiting", "broader"),
        ("headache, nausea", "Headache + Nausea", "broader"),
        ("glomerular damage", "Kidney Diseases", "broader"),
        ("hypothyriodism", "Hypothyroidism", "approximate"),
    ],
)
def test_labels_link_as_people_write_them(linker, mesh, text, names, how):
    found = linker.link_text(text)
    assert (found.concepts, found.how) == (concepts(mesh, names), how)


@pytest.mark.parametrize(
    ("text", "name"), [("htn", "Hypertension"), ("CHF", "Heart Failure"), ("sob", "Dyspnea")]
)
def test_shorthand_links(linker, mesh, text, name):
    assert linker.link_text(text).concepts == concepts(mesh, name)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "?",
        "qwertyuiop",
        "no fever",
        "r/o sepsis",
        "gout not present",
        "mother has gout",
        "Family history of diabetes",
        "Other conditions",
        "gout " * 200,
    ],
)
def test_what_the_patient_lacks_or_nobody_knows_has_no_concept(linker, text):
    assert linker.link_text(text).concepts == ()


@pytest.mark.parametrize(
    ("system", "code", "names"),
    [
        (ICD9, "305.1", "Tobacco Use Disorder + Smoking"),
        (ICD9, "250.40", "Diabetes Mellitus, Type 2 + Diabetic Nephropathies"),
        (ICD10, "I13.0", "Hypertension + Heart Failure + Renal Insufficiency, Chronic"),
        (ICD10, "D63.1", "Anemia + Renal Insufficiency, Chronic"),
        (ICD9, "191.3", "Brain Neoplasms"),
        (ICD9, "296.50", "Bipolar Disorder"),
        (ICD9, "005.9", "Foodborne Diseases"),
        (ICD9, "782.4", "Jaundice"),
        (ICD9, "218.9", "Leiomyoma + Uterine Neoplasms"),
        (ICD10, "Z79.82", "Aspirin"),
        (ICD9, "V76.12", "Early Detection of Cancer"),
        (ICD9, "V18.0", ""),
        (ICD10, "Y92.9", ""),
        (ICD9, "000.00", ""),
        (System.CCS, "128", "Asthma"),
        (System.SNOMED, "44054006", "Diabetes Mellitus, Type 2"),
        (System.MESH, "D006073", "Gout"),
    ],
)
def test_codes_link_without_a_label(linker, mesh, system, code, names):
    assert linker.link_items([Item(code, system, code)])[0].concepts == concepts(mesh, names)


@pytest.mark.parametrize(
    ("kind", "label", "names"),
    [
        (Kind.MEDICATION, "Warfarin Sodium 5 MG Oral Tablet", "Warfarin"),
        (
            Kind.MEDICATION,
            "Acetaminophen 325 MG / Oxycodone Hydrochloride 5 MG [Percocet]",
            "Acetaminophen + Oxycodone",
        ),
        (Kind.MEDICATION, "24 HR metoprolol succinate 100 MG Extended Release Oral Tablet", "Metoprolol"),
        (Kind.MEDICATION, "Potassium Chloride 20 mEq", "Potassium Chloride"),
        (Kind.MEDICATION, "Mystery 5 mg oral tablet", ""),
        (Kind.PROCEDURE, "Colonoscopy (procedure)", "Colonoscopy"),
        (Kind.PROCEDURE, "Resection of Appendix, Percutaneous Endoscopic Approach", "Appendectomy"),
        (Kind.MEASUREMENT, "hdl", "Cholesterol, HDL"),
    ],
)
def test_other_kinds_link_in_their_own_branches(linker, mesh, kind, label, names):
    assert linker.link_items([Item("1", System.LOCAL, "1", label, kind)])[0].concepts == concepts(mesh, names)


def test_a_procedure_code_is_never_read_as_a_diagnosis(linker, mesh):
    (found,) = linker.link_items([Item("51.22", ICD9, "51.22", kind=Kind.PROCEDURE)])
    assert found.concepts == concepts(mesh, "Cholecystectomy")


PIECES = st.sampled_from(
    ["with", "of", "and", "renal", "pain", "nos", "(", "]", ",", "/", "-", "gout", "é", "other"]
)


@given(st.one_of(st.text(max_size=30), st.lists(PIECES, max_size=6).map(" ".join)))
def test_any_text_gives_known_concepts_above_the_floor_or_none(linker, mesh, text):
    found = linker.link_text(text)
    assert all(concept in mesh for concept in found.concepts)
    assert (found.confidence >= CONFIDENCE_FLOOR) == bool(found.concepts) == (found.how != "none")


def test_accuracy_on_labelled_sets(full_mesh, shared_data):
    linker = Linker(full_mesh)
    for name, least in (("icd-titles", 0.82), ("disease-mentions", 0.78)):
        with (shared_data / "gold" / f"{name}.tsv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        right = sum(linker.link_text(row["text"]).concepts[:1] == (row["mesh"],) for row in rows)
        assert right / len(rows) >= least


def test_the_command_links_each_line_of_a_windows_file(tmp_path, monkeypatch):
    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    result = CliRunner().invoke(
        link.command, ["-"], input="Ménière's disease\r\n\r\nzzz\r\n".encode("utf-16")
    )
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(r["text"], r["concepts"]) for r in records] == [("Ménière's disease", ["D008575"]), ("zzz", [])]


def test_with_no_files_the_loader_downloads_and_tidies_up(tmp_path, monkeypatch):
    def download(folder, progress):
        (folder / "SRSTRE2").write_text("Disease or Syndrome|echoes|Disease or Syndrome|\n")
        return [folder / "SRSTRE2"]

    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    monkeypatch.setattr("ontology.download.download_vocabulary", download)
    assert "headings" in CliRunner().invoke(load_vocabulary.command).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["vocabulary"]
