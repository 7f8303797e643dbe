from itertools import combinations

import numpy as np
import pytest
from django.urls import reverse

from mir_web.notes import concepts
from mir_web.notes.drawing import ROW, draw
from ontology.hierarchy import Hierarchy, store_hierarchy


def test_the_page_and_the_endpoint_agree(api, client, owner):
    found = api(owner).get("/api/v1/importance/", {"concept": "high blood pressure"}).json()
    assert (found["id"], [score["measure"] for score in found["scores"]]) == (
        "D006973",
        ["pagerank", "authority", "hub", "degree"],
    )
    assert found["scores"][3]["value"] == sum(node["hops"] == 1 for node in found["nodes"])
    assert {"child": "D006973", "parent": "D014652"} in found["edges"]
    client.force_login(owner)
    page = client.get(reverse("notes:concept"), {"concept": "d006973"}).text
    assert all(f'href="?concept={node["id"]}"' in page for node in found["nodes"])


def test_an_unknown_concept_gets_suggestions(api, client, owner):
    client.force_login(owner)
    assert "Did you mean" in client.get(reverse("notes:concept"), {"concept": "hypertens"}).text
    assert api(owner).get("/api/v1/importance/", {"concept": "zzzz"}).status_code == 400


@pytest.mark.parametrize("name", ["Smoking", "Neoplasms", "Syndrome", "Raynaud Disease"])
def test_all_three_hops_are_drawn_and_no_labels_collide(name):
    marks = draw(concepts.describe_concept(name)).marks
    assert {mark.node.hops for mark in marks} == {0, 1, 2, 3}
    assert all(a.x != b.x or abs(a.y - b.y) >= ROW for a, b in combinations(marks, 2))


def test_a_licensed_hierarchy_takes_the_place_of_mesh(monkeypatch, tmp_path):
    terms = [["Finding"], ["Ex-smoker", "Former smoker"], ["Alone"]]
    store_hierarchy(Hierarchy("SNOMED", ["C1", "C2", "C3"], terms, [""] * 3, np.array([[1, 0]])), tmp_path)
    monkeypatch.setattr(concepts, "vocabulary_folder", lambda: tmp_path)
    assert [node.name for node in concepts.describe_concept("former SMOKER").nodes] == [
        "Ex-smoker",
        "Finding",
    ]
    assert len(draw(concepts.describe_concept("c3")).marks) == 1
    with pytest.raises(concepts.UnknownConceptError, match="not in the loaded hierarchy"):
        concepts.describe_concept("Gout")
