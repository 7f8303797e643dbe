import gzip
import io
import json
import tarfile
import zipfile

import pytest

from ontology import loading
from ontology.hierarchy import open_hierarchy
from ontology.items import Item, System
from ontology.linker import Linker
from ontology.loading import load_vocabulary
from ontology.release import Heading, UnreadableVocabularyError
from ontology.vocabulary import STORED_NAME, Vocabulary, open_vocabulary

SMALL = Vocabulary.from_headings(
    [Heading(f"D00000{n}", f"Old {n}", (f"C0{n}",)) for n in (1, 2, 3, 4)], "small"
)
ASCII = (
    "*NEWRECORD\nRECTYPE = D\nMH = {}\nENTRY = Other name|T047|NON\n"
    "MN = C01\nST = T184\nFX = Ache\nUI = {}\n\n"
)


@pytest.fixture(autouse=True)
def small_start(monkeypatch):
    """A four-heading release stands in for the bundled one, so that three records make a full release."""

    def stored_or_small(folder):
        return open_vocabulary(folder) if (folder / STORED_NAME).exists() else SMALL

    monkeypatch.setattr(loading, "bundled_vocabulary", lambda: SMALL)
    monkeypatch.setattr(loading, "open_vocabulary", stored_or_small)


@pytest.fixture
def load(tmp_path):
    def load(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_vocabulary([tmp_path / name for name in files], tmp_path / "stored", **options)

    return load


def mesh_xml(*names):
    records = "".join(
        f"""<DescriptorRecord><DescriptorUI>D00000{n}</DescriptorUI>
        <DescriptorName><String>{name}</String></DescriptorName>
        <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo><DescriptorUI>D000002</DescriptorUI>
        </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
        <TreeNumberList><TreeNumber>C01{".100" * (n - 1)}</TreeNumber></TreeNumberList>
        <ConceptList><Concept><TermList><Term><String>Term
        for {name}</String></Term></TermList></Concept></ConceptList></DescriptorRecord>"""
        for n, name in enumerate(names, 1)
    )
    return f'<?xml version="1.0"?>\n<DescriptorRecordSet>{records}</DescriptorRecordSet>'.encode()


FULL = mesh_xml("Ache", "Sjögren", "Itch")


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "files",
    [{"desc2030.xml": FULL}, {"desc2030.gz": gzip.compress(FULL)}, {"x.zip": zipped("desc2030.xml", FULL)}],
)
def test_a_full_release_replaces_the_headings(load, files):
    vocabulary = load(files)
    assert (vocabulary.release, len(vocabulary)) == ("MeSH 2030", 3)
    assert vocabulary.terms("D000002") == ("Sjögren", "Term for Sjögren")
    assert vocabulary.ancestors("D000003") == {"D000001", "D000002"}
    assert vocabulary.see_also("D000001") == ("D000002",)


def test_a_few_records_amend_the_release_and_lose_nothing(load):
    vocabulary = load({"one.xml": mesh_xml("Ache")})
    assert (vocabulary.release, len(vocabulary), vocabulary.name("D000001")) == ("small, amended", 4, "Ache")


def test_a_reader_keeps_its_release_while_a_new_one_is_swapped_in(load, tmp_path):
    first = load({"a.xml": FULL})
    load({"b.xml": mesh_xml("Sore", "Dry", "Rash")})
    second = open_vocabulary(tmp_path / "stored")
    assert (first.name("D000001"), second.name("D000001")) == ("Ache", "Sore")
    assert first.fingerprint != second.fingerprint


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.xml", FULL[:-200]),
        ("cut.gz", gzip.compress(FULL)[:-20]),
        ("desc2031.gz", "<html>Not found</html>"),
        ("empty.xml", ""),
        ("cut.bin", ASCII.format("Ache", "D000001")[:50]),
        ("supp.xml", "<SupplementalRecordSet></SupplementalRecordSet>"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(load, tmp_path, name, content):
    before = load({"a.xml": FULL}).fingerprint
    with pytest.raises(UnreadableVocabularyError, match=name):
        load({"b.xml": mesh_xml("Sore", "Dry", "Rash"), name: content})
    assert open_vocabulary(tmp_path / "stored").fingerprint == before


def test_ascii_alone_gives_headings(load):
    vocabulary = load({"d2025.bin": ASCII.format("Ache", "D000001") + ASCII.format("Itch", "D000002")})
    assert vocabulary.release == "MeSH 2025"
    assert (vocabulary.terms("D000002"), vocabulary.see_also("D000002")) == (
        ("Itch", "Other name"),
        ("D000001",),
    )


def test_ascii_gives_only_types_to_xml_and_they_outlive_a_new_release(load):
    fingerprint = load({"desc2030.xml": FULL}).fingerprint
    typed = load({"d2025.bin": ASCII.format("Stale", "D000001") + ASCII.format("Older", "D000002")})
    assert typed.fingerprint == fingerprint  # so a library tagged with it stays valid
    vocabulary = load({"desc2031.xml": FULL})
    assert (vocabulary.name("D000001"), vocabulary.semantic_types("D000001")) == (
        "Ache",
        ("Sign or Symptom",),
    )


def test_the_network_loads_from_its_archive(load):
    rows = b"Disease or Syndrome|echoes|Disease or Syndrome|\n"
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        entry = tarfile.TarInfo("2030AA/SRSTRE2")
        entry.size = len(rows)
        tar.addfile(entry, io.BytesIO(rows))
    assert load({"sn_current.tgz": packed.getvalue()}).relations("D000001", "D000002") == ("echoes",)


def test_the_network_by_id_needs_its_definitions(load):
    with pytest.raises(UnreadableVocabularyError, match="SRDEF"):
        load({"SRSTRE1": "T047|T900|T047|\n"})
    files = {
        "SRSTRE1": "T047|T900|T047|\n",
        "SRDEF": "STY|T047|Disease or Syndrome|B2|\nRL|T900|echoes|R1|\n",
    }
    assert load(files).relations("D000001", "D000002") == ("echoes",)


def atom(cui, source, code, text, kind="PT"):
    descriptor = code if source == "MSH" else ""
    return f"{cui}|ENG|P|L1|PF|S1|Y|A1|||{descriptor}|{source}|{kind}|{code}|{text}|0|N||\n"


def relation(first, rel, second, source):
    return f"{first}|A1|SCUI|{rel}|{second}|A2|SCUI|isa|R1||{source}|{source}|0|Y|N||\n"


UMLS = {
    "MRCONSO.RRF": atom("C0000001", "MSH", "D000001", "Old 1", "MH")
    + atom("C0000001", "SNOMEDCT_US", "123456", 'The "first"')
    + atom("C0000002", "SNOMEDCT_US", "234567", "Parent")
    + atom("C0000003", "OTHER", "x", "Cousin"),
    "MRSTY.RRF": "C0000001|T191|B2|Neoplastic Process|AT1||\n",
    "MRREL.RRF": relation("C0000001", "PAR", "C0000002", "SNOMEDCT_US")
    + relation("C0000002", "CHD", "C0000001", "SNOMEDCT_US")
    + relation("C0000002", "CHD", "C0000003", "OTHER")
    + relation("C0000001", "RO", "C0000003", "OTHER"),
}


def test_umls_files_give_types_a_crosswalk_and_a_hierarchy(load, tmp_path):
    vocabulary = load(UMLS)
    assert vocabulary.semantic_types("D000001") == ("Neoplastic Process",)
    (linking,) = Linker(vocabulary).link_items([Item("123456", System.SNOMED, "123456")])
    assert (linking.concepts, linking.how) == (("D000001",), "cross-reference")
    hierarchy = open_hierarchy(vocabulary, tmp_path / "stored")
    assert hierarchy.edges.tolist() == [[0, 1], [2, 1]]
    assert list(hierarchy.terms[hierarchy.index("D000001")]) == ["Old 1", 'The "first"']


def test_the_hierarchy_can_be_one_sources(load, tmp_path):
    vocabulary = load(UMLS, hierarchy_source="SNOMEDCT_US")
    assert open_hierarchy(vocabulary, tmp_path / "stored").ids == ["C0000001", "C0000002"]
    with pytest.raises(UnreadableVocabularyError, match="from NONE"):
        load(UMLS, hierarchy_source="NONE")


def test_umls_tables_need_their_names(load):
    with pytest.raises(UnreadableVocabularyError, match="MRCONSO"):
        load({"MRSTY.RRF": UMLS["MRSTY.RRF"]})


def test_a_damaged_store_is_reported_and_can_be_replaced(load, tmp_path):
    load({"a.xml": FULL})
    (tmp_path / "stored" / STORED_NAME).write_bytes(b"junk")
    with pytest.raises(UnreadableVocabularyError, match="damaged"):
        open_vocabulary(tmp_path / "stored")
    assert len(load({"a.xml": FULL})) == 3


def test_a_newer_format_is_refused_and_left_alone(load, tmp_path):
    load({"a.xml": FULL})
    newer = zipped("about.json", json.dumps({"format": 2}))
    (tmp_path / "stored" / STORED_NAME).write_bytes(newer)
    with pytest.raises(UnreadableVocabularyError, match="newer MIR"):
        load({"a.xml": FULL})
    assert (tmp_path / "stored" / STORED_NAME).read_bytes() == newer


def test_nlms_own_records_load(shared_data, tmp_path):
    vocabulary = load_vocabulary([shared_data / "vocabulary" / "nlm-samples"], tmp_path)
    assert vocabulary.semantic_types("D000001") == ("Organic Chemical", "Antibiotic")
    assert vocabulary.find("A-23187") == "D000001"
    assert any(vocabulary.see_also(concept) for concept in vocabulary.ids)
