"""Citations read as a cohort."""

import gzip
import io
import json

import pytest
from click.testing import CliRunner

from miner.extracts import Mapping, load_snapshot, save_snapshot
from mir_web.commands import check_indexing, inspect, mine
from mir_web.indexing import documents
from mir_web.indexing.recognition import citation_files, read_files
from ontology.errors import MirError
from tests.web.indexing.corpus import nbib

XML = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet>
<PubmedArticleSet>{}</PubmedArticleSet>"""
ARTICLE = """<PubmedArticle><MedlineCitation><PMID>{}</PMID><MeshHeadingList><MeshHeading>
<DescriptorName UI="D001249" MajorTopicYN="N">An older name</DescriptorName>
<QualifierName MajorTopicYN="Y">{}</QualifierName></MeshHeading></MeshHeadingList></MedlineCitation>
</PubmedArticle>"""


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.txt"
    path.write_text(nbib())
    return path


def baskets(*paths, **mapping):
    return read_files(paths, Mapping.from_dict(mapping)).cohort.transactions.to_baskets()


@pytest.mark.parametrize(
    ("mapping", "first", "seventh"),
    [
        ({}, ["Appendectomy", "Appendicitis"], ["Appendicitis"]),
        ({"subheadings": True}, ["Appendectomy", "Appendicitis/surgery"], ["Appendicitis/diagnosis"]),
        ({"headings": "all"}, ["Appendectomy", "Appendicitis"], ["Abdomen", "Appendicitis"]),
        (
            {"headings": "all", "subheadings": True, "check_tags": True},
            ["Appendectomy", "Appendicitis/diagnosis", "Appendicitis/surgery", "Humans"],
            ["Abdomen/diagnostic imaging", "Appendicitis/diagnosis", "Humans"],
        ),
    ],
)
def test_items(export, mapping, first, seventh):
    found = baskets(export, **mapping)
    assert (len(found), found[0], found[6]) == (21, first, seventh)


def test_a_starred_heading_makes_its_pairs_major_and_a_document_may_have_no_item(export):
    found = baskets(export, subheadings=True)
    assert found[8] == ["Heart Failure, Systolic", "Heart Failure/drug therapy"]
    assert found[-1] == []


@pytest.mark.parametrize(("kind", "count"), [("review", 8), ("Clinical Trial", 4), ("Letter ; Review", 9)])
def test_publication_types_take_in_narrower_ones(export, kind, count):
    assert len(baskets(export, publication_type=kind)) == count


def test_a_later_record_replaces_or_deletes_an_earlier_one(tmp_path):
    first = "".join(ARTICLE.format(pmid, "therapy") for pmid in (1, 2, 3))
    later = ARTICLE.format(1, "diagnosis") + "<DeleteCitation><PMID>2</PMID></DeleteCitation>"
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(XML.format(first).encode()))
    (tmp_path / "b.xml").write_text(XML.format(later))
    assert baskets(tmp_path, subheadings=True) == [["Asthma/therapy"], ["Asthma/diagnosis"]]


def test_an_export_saved_another_way_reads_alike(export, tmp_path):
    other = tmp_path / "export.csv"
    other.write_bytes(b"\xef\xbb\xbf\r\n" + nbib().replace("\n", "\r\n").encode())
    assert baskets(other) == baskets(export)


def test_with_no_stars_all_headings_are_items(tmp_path):
    path = tmp_path / "set.jsonl"
    path.write_text(json.dumps({"id": "a", "mesh": ["Asthma", "No Such Heading"]}) + '\n{"id": "b"}\n')
    reading = read_files([path], Mapping())
    assert reading.cohort.transactions.to_baskets() == [["Asthma", "No Such Heading"]]
    assert (reading.mapping.headings, reading.report.skipped) == ("all", 1)
    with pytest.raises(MirError, match="marked as major"):
        baskets(path, headings="major")


@pytest.mark.parametrize("text", ["PMID,code\n1,401.9\n", '{"resourceType": "Condition"}', "<html></html>"])
def test_other_files_are_not_citations(tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert citation_files([tmp_path / "file"]) == []


def test_refusals(export, tmp_path, monkeypatch):
    table, unindexed = tmp_path / "visits.csv", tmp_path / "new.nbib"
    table.write_text("visit,code\n1,401.9\n")
    unindexed.write_text("PMID- 1\nTI  - Too new\n")
    for paths, mapping, message in [
        ([export, table], {}, "visits.csv does not"),
        ([table], {"subheadings": True}, "is for PubMed XML"),
        ([export], {"patient": "id"}, "is for medical records"),
        ([export], {"publication_type": "Poem"}, "The commonest are: Case Reports"),
        ([unindexed], {}, "None of these citations has MeSH headings"),
    ]:
        with pytest.raises(MirError, match=message):
            baskets(*paths, **mapping)
    monkeypatch.setattr(documents, "MOST_DOCUMENTS", 20)
    with pytest.raises(MirError, match="20 citations at most"):
        baskets(export)


def test_a_snapshot_keeps_the_documents(export):
    cohort, file = read_files([export], Mapping()).cohort, io.BytesIO()
    save_snapshot(cohort, file)
    assert load_snapshot(file).documents.equals(cohort.documents)


def run(command, *arguments):
    result = CliRunner().invoke(command.command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_commands_take_citations(export):
    [report] = run(inspect, export)
    assert (report["layout"], report["visits"], report["linked"]) == ("citations", 21, 1)
    flags = ("--closed", "--min-count", 3, "--min-confidence", 0.7)
    classes = {rule["antecedent"][0]: rule["kinship"] for rule in run(mine, export, *flags)}
    assert classes == {
        "Appendectomy": "new",
        "Appendicitis": "new",
        "Asthma": "siblings",
        "Bronchitis": "siblings",
        "Heart Failure, Systolic": "ancestor",
    }
    exact, approximate = run(mine, export, *flags, "--shares")
    assert (exact["rules"], exact["ancestor"], exact["new_share"], exact["share"]) == (3, 1, 1 / 3, 0.6)
    assert (approximate["siblings"], approximate["new"], approximate["documents"]) == (1, 1, 21)
    found = [(each["pmid"], each["remove"]) for each in run(check_indexing, export)]
    assert found == [(pmid, ["Heart Failure"]) for pmid in (9, 10, 11, 12)]


def test_real_exports(shared_data):
    for name in ("nbib/pubmed-balloongui-set.nbib", "biopython/pubmed_result2.txt", "biopython/pubmed2.xml"):
        assert any(baskets(shared_data / "eutils" / name))
