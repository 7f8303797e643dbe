import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.db import connection
from django.db.models import F

from literature.library import load_literature
from literature.pubmed.access import InvalidAccessError
from mir_web.commands import mirror_pubmed
from mir_web.evidence import sources
from mir_web.evidence.cache import DatabaseCache
from mir_web.evidence.models import CachedSearch
from mir_web.evidence.sources import NoSourceError, default_source_name, open_source
from mir_web.home import library_folder
from ontology.vocabulary import bundled_vocabulary
from tests.stand_in.files import FileServer

HYPERTENSION, OBESITY, ASTHMA = "D006973", "D009765", "D001249"


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    (tmp_path / "one.jsonl").write_text('{"id": "1", "title": "Obesity."}')
    load_literature([tmp_path / "one.jsonl"], library_folder(), bundled_vocabulary())


def test_the_sample_is_never_a_default():
    with pytest.raises(NoSourceError, match=r"pubmed.*library.*sample"):
        default_source_name()
    with pytest.raises(InvalidAccessError, match="NCBI_EMAIL"):
        open_source("pubmed")


def test_pubmed_is_the_default_unless_the_library_rivals_it(library, pubmed, monkeypatch):
    assert default_source_name() == "pubmed"
    monkeypatch.setattr(sources, "LIBRARY_RIVALS_PUBMED", 0)
    assert default_source_name() == "library"


def test_a_half_mirrored_library_does_not_displace_pubmed(pubmed, monkeypatch, tmp_path):
    def mirror(*flags):
        return CliRunner().invoke(mirror_pubmed.command, ["--workers", "1", *flags]).stderr

    monkeypatch.setenv("MIR_HOME", str(tmp_path))
    monkeypatch.setattr(sources, "LIBRARY_RIVALS_PUBMED", 0)
    with FileServer() as nlm:
        monkeypatch.setenv("MIR_PUBMED_FILES_URL", nlm.url)
        for pmid in (1, 2):
            xml = f"<PubmedArticleSet>{pubmed.corpus.xml(pmid)}</PubmedArticleSet>"
            nlm.publish(f"baseline/pubmed26n000{pmid}.xml.gz", gzip.compress(xml.encode()))
        assert "Loaded 1 of 1." in mirror("--files", "1")
        assert default_source_name() == "pubmed"
        assert "holds 2 citations" in mirror()
        assert default_source_name() == "library"
        assert "up to date" in mirror()


def test_a_library_opens_by_default_and_without_django(library):
    script = (
        "import sys; from mir_web.evidence.sources import open_source;"
        "print(open_source(None).name, open_source('sample').name, 'django' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "library sample False\n"


def test_a_count_is_kept_until_its_refresh_age(db, pubmed):
    def requests_after(age):
        CachedSearch.objects.update(fetched=F("fetched") - age)
        pubmed.log.clear()
        assert open_source("pubmed").counts([OBESITY])[0] > 0
        return len(pubmed.log)

    assert requests_after(timedelta()) > 0
    assert requests_after(CachedSearch.refresh_age - timedelta(days=1)) == 0
    assert requests_after(timedelta(days=1)) > 0
    assert requests_after(timedelta()) == 0
    CachedSearch.objects.update(fetched=F("fetched") - CachedSearch.refresh_age)
    DatabaseCache().drop_stale()
    assert not CachedSearch.objects.exists()


def test_workers_that_want_the_same_answers_ask_once(transactional_db, pubmed):
    def work(_):
        try:
            source = open_source("pubmed")
            joints = source.joints([((HYPERTENSION,), (each,)) for each in (OBESITY, ASTHMA)])
            return joints, list(source.mentions(HYPERTENSION).ids)
        finally:
            connection.close()

    pubmed.delay = 0.05
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(work, range(4))
    assert others == [first] * 3
    assert len(pubmed.log) == 3 * 2 + 2 + 1  # each concept and its confirmation, each link, one fetch
