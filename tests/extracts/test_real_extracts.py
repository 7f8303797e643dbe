import pytest

from miner.extracts import Mapping, read_extract

COUNTS = {
    "extracts/nhds-2010": {"visits": 151_551, "items": 8_083, "entries": 1_105_849 - 3},
    "extracts/nhamcs-ed": {"visits": 107_015, "patients": 107_015},
    "extracts/uci-diabetes-130": {"visits": 101_766, "patients": 71_518, "items": 915},
    "extracts/mimic-iv-demo-2.2": {"rows": 4_506, "visits": 275, "patients": 100},
    "extracts/mimic-iv-ed-demo-2.2": {"rows": 545, "visits": 221},
    "extracts/mimic-iv-ed-demo-2.2/ed/triage.csv.gz": {"visits": 222, "layout": "list"},
    "extracts/nafld": {"patients": 17_549, "items": 10},
    "extracts/synthea-csv-543": {"rows": 18_819, "patients": 528, "items": 185},
    "extracts/omop-synthea27nj": {"rows": 470, "visits": 402, "items": 70},
    "extracts/fhir-bulk-synthea-10": {"rows": 555, "patients": 13, "items": 92},
    "baskets/T10I4D100K.dat.gz": {"visits": 100_000, "systems": {"LOCAL": 1_010_228}},
    "baskets/chess.dat.gz": {"visits": 3_196, "items": 75},
}


@pytest.mark.parametrize("name", COUNTS)
def test_a_real_extract_needs_no_mapping(shared_data, name):
    report = read_extract([shared_data / name]).report.to_dict()
    assert {field: report[field] for field in COUNTS[name]} == COUNTS[name]


def test_complaints_take_their_names_from_the_label_table(shared_data):
    reading = read_extract([shared_data / "extracts/nhamcs-ed"], Mapping(codes=("RFV*",)))
    assert {item.key: item.label for item in reading.cohort.items}["10100"] == "Fever"
