"""The default method's targets, on real citations and rated pairs."""

from benchmarks.verdicts import SWANSON_BRIDGES, SWANSON_YEAR, gold_figures
from literature.discovery import discover, explain
from literature.library import load_literature, open_library
from literature.options import JudgingOptions
from ontology.loading import load_vocabulary


def test_rated_pairs_hidden_links_and_swansons_discovery(shared_data, tmp_path):
    folder = tmp_path / "library"
    vocabulary = load_vocabulary([shared_data / "vocabulary" / "desc2024-rebuilt.xml.gz"], tmp_path)
    load_literature(sorted((shared_data / "literature").iterdir()), folder, vocabulary)
    library = open_library(folder, vocabulary)
    assert library.size == 129_776 - 6  # six are retracted

    kept, caught, auc, found, accepted, _ = gold_figures(
        library, vocabulary, shared_data / "gold", "calibrated"
    )
    assert kept >= 0.90 and caught >= 0.70 and auc >= 0.90
    assert found >= 0.85 and accepted <= 0.10
    assert explain(library, vocabulary, "Obesity, Morbid", "Hypertension")["verdict"] == "obvious"

    load_literature(sorted((shared_data / "swanson").iterdir()), folder, vocabulary)
    library, options = open_library(folder, vocabulary), JudgingOptions(before=SWANSON_YEAR)
    record = explain(library, vocabulary, "Fish Oils", "Raynaud Disease", options)
    assert record["verdict"] == "probable"
    assert set(SWANSON_BRIDGES) <= {bridge["name"] for bridge in record["bridges"][:10]}
    partners = discover(library, vocabulary, "Raynaud Disease", options, among="substances", limit=25)
    assert "Fish Oils" in [partner["c_name"] for partner in partners]
