import gzip

import pytest

from literature.library import library_size, open_library
from literature.pubmed import mirror
from ontology import transfer
from tests.stand_in.files import FileServer


@pytest.fixture
def nlm(monkeypatch, corpus):
    monkeypatch.setattr(transfer, "BACKOFF_SECONDS", 0)
    monkeypatch.setattr(mirror, "FILES_PER_LOAD", 2)

    def publish(path, pmids, deleted=()):
        deletions = "".join(f"<DeleteCitation><PMID>{pmid}</PMID></DeleteCitation>" for pmid in deleted)
        xml = f"<PubmedArticleSet>{''.join(map(corpus.xml, pmids))}{deletions}</PubmedArticleSet>"
        server.publish(f"{path}.xml.gz", gzip.compress(xml.encode()))

    with FileServer() as server:
        monkeypatch.setenv("MIR_PUBMED_FILES_URL", server.url)
        server.add = publish
        publish("baseline/pubmed26n0001", [1, 2])
        publish("baseline/pubmed26n0002", [3, 4])
        publish("updatefiles/pubmed26n0003", [4, 5], deleted=[1])
        publish("updatefiles/pubmed25n1500", [9])
        yield server


@pytest.fixture
def run(nlm, tmp_path, corpus):
    def run():
        library = tmp_path / "library"
        files = mirror.pending_files(library)
        list(
            mirror.mirror(
                files, library, tmp_path / "in", corpus.vocabulary, workers=1, progress=lambda *_: 0
            )
        )
        return [file.name for file in files], sorted(open_library(library, corpus.vocabulary).survey().ids)

    return run


def test_files_are_applied_in_order_and_only_once(nlm, run, tmp_path):
    assert run()[1] == ["2", "3", "4", "5"]
    assert run()[0] == []
    nlm.add("updatefiles/pubmed26n0004", [6], deleted=[2])
    assert run() == (["pubmed26n0004.xml.gz"], ["3", "4", "5", "6"])
    assert not list((tmp_path / "in").iterdir())


def test_a_bad_download_keeps_what_was_loaded_and_the_next_run_goes_on(nlm, run, tmp_path):
    path = "updatefiles/pubmed26n0003.xml.gz"
    good, nlm.files[path] = nlm.files[path], nlm.files["baseline/pubmed26n0001.xml.gz"]
    with pytest.raises(transfer.DownloadError, match="checksum"):
        run()
    assert library_size(tmp_path / "library") == 4
    nlm.files[path] = good
    assert run() == (["pubmed26n0003.xml.gz"], ["2", "3", "4", "5"])
