"""The indexing check."""

import random
from itertools import permutations

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from literature.citations import Citation, Heading
from miner.extracts import Mapping
from mir_web.cohorts.actions import upload_cohort
from mir_web.indexing.checking import Checker
from mir_web.indexing.documents import read_documents
from mir_web.jobs.runner import run_here
from ontology.vocabulary import bundled_vocabulary


def curate(client, kind, antecedent, consequent):
    rule = {"kind": kind, "antecedent": [antecedent], "consequent": [consequent]}
    assert client.post("/api/v1/curated-rules/", rule, format="json").status_code == 201


def findings(client, cohort):
    found = client.get(f"/api/v1/cohorts/{cohort.pk}/check/").json()
    return found["flagged"], [(each["remove"], each["add"], each["count"]) for each in found["results"]]


def test_it_equals_a_search_of_every_pair():
    mesh, draw = bundled_vocabulary(), random.Random(1)
    pool = sorted(mesh.descendants(mesh.find("Heart Diseases")))
    rows = [draw.sample(pool, draw.randint(1, 8)) for _ in range(400)]
    citations = [Citation(str(n), headings=tuple(Heading(h, "") for h in row)) for n, row in enumerate(rows)]
    checker = Checker(read_documents([("set", citations)], Mapping(), mesh).cohort, mesh)
    found = {(row, *finding.found) for finding in checker.findings() for row in finding.rows}
    pairs = ((n, a, b) for n, row in enumerate(rows) for a, b in permutations(row, 2))
    assert found == {(n, mesh.name(a), mesh.name(b)) for n, a, b in pairs if a in mesh.descendants(b)}
    assert len(found) > 50


def test_documents_are_checked_on_minor_headings_too_and_check_tags_are_not(api, owner, papers):
    client = api(owner)
    assert findings(client, papers) == (4, [(["Heart Failure"], [], 4)])
    curate(client, "replace", "Abdomen/diagnostic imaging", "Radiography, Abdominal")
    curate(client, "add", "Asthma", "Bronchitis")
    # Both are met: by the very pair, and by a narrower heading.
    curate(client, "add", "Appendectomy", "Appendicitis/surgery")
    curate(client, "add", "Gout", "Joint Diseases")
    assert findings(client, papers) == (
        7,
        [
            (["Abdomen/diagnostic imaging"], ["Radiography, Abdominal"], 2),
            ([], ["Bronchitis"], 1),
            (["Heart Failure"], [], 4),
        ],
    )
    first = client.get(f"/api/v1/cohorts/{papers.pk}/check/documents/", {"page_size": 4}).json()
    rest = client.get(first["next"]).json()
    assert [each["pmid"] for each in first["results"] + rest["results"]] == [7, 8, 9, 10, 11, 12, 20]
    assert rest["next"] is None


def test_the_page_lists_a_findings_documents(client, owner, papers):
    client.force_login(owner)
    address = reverse("indexing:check", args=[papers.pk])
    [finding] = client.get(address).context["findings"]
    page = client.get(address, {"finding": finding["key"]})
    assert "Paper 12" in page.text
    assert "Paper 13" not in page.text
    lines = client.get(reverse("indexing:download_check", args=[papers.pk])).text.splitlines()
    assert len(lines) == 5
    assert "Paper 9" in lines[1]


def test_visits_are_counted_and_never_listed(client, api, owner):
    visits = ["428.0 428", "428.22 428.2 428", "428.0 401.9", "428.1 428.0", "401.9"]
    rows = "".join(f"{n},{code}\n" for n, codes in enumerate(visits) for code in codes.split())
    cohort = upload_cohort(files=[SimpleUploadedFile("v.csv", f"visit,icd9\n{rows}".encode())], owner=owner)
    run_here(cohort, wait=False)
    found = api(owner).get(f"/api/v1/cohorts/{cohort.pk}/check/").json()
    pairs = {tuple(name.split()[0] for name in each["found"]) for each in found["results"]}
    assert pairs == {("428.0", "428"), ("428.22", "428.2"), ("428.22", "428"), ("428.2", "428")}
    assert (found["flagged"], found["checked"]) == (2, 5)
    curate(api(owner), "add", "Hypertension", "Heart Failure/therapy")
    assert findings(api(owner), cohort)[1][0] == ([], ["Heart Failure/therapy"], 1)
    assert api(owner).get(f"/api/v1/cohorts/{cohort.pk}/check/documents/").status_code == 400
    client.force_login(owner)
    assert client.get(reverse("indexing:check", args=[cohort.pk]), {"finding": "any"}).status_code == 302
