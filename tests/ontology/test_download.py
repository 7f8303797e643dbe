import gzip
import random
from datetime import date

import pytest

from ontology import transfer
from ontology.download import download_vocabulary
from ontology.transfer import DownloadError, NotPublishedError, download
from tests.stand_in.files import FileServer

CONTENT = gzip.compress(random.Random(0).randbytes(300_000), mtime=0)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(transfer, "BACKOFF_SECONDS", 0)
    with FileServer() as server:
        server.publish("file.gz", CONTENT)
        monkeypatch.setenv("MIR_MESH_URL", f"{server.url}mesh")
        monkeypatch.setenv("MIR_SEMANTIC_NETWORK_URL", f"{server.url}network/")
        yield server


@pytest.fixture
def get(server, tmp_path):
    return lambda progress=lambda *_: None, **options: download(
        f"{server.url}file.gz", tmp_path / "file.gz", progress, **options
    )


def interrupt(name, done, total):
    raise KeyboardInterrupt


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_transfer_goes_on(server, get, tmp_path, ranges):
    server.ranges = ranges
    server.cut_next["file.gz"] = 200_000
    seen = []
    assert get(lambda *progress: seen.append(progress)).read_bytes() == CONTENT
    assert int(server.log[1][1].removeprefix("bytes=").rstrip("-")) > 100_000
    assert seen[-1] == ("file.gz", len(CONTENT), len(CONTENT))
    assert [path.name for path in tmp_path.iterdir()] == ["file.gz"]


@pytest.mark.parametrize("content", [CONTENT, b"plain text published since"], ids=["same", "changed"])
def test_a_stopped_run_is_resumed_only_on_the_same_file(server, get, tmp_path, content):
    with pytest.raises(KeyboardInterrupt):
        get(interrupt)
    assert not (tmp_path / "file.gz").exists()
    server.publish("file.gz", content)
    assert get().read_bytes() == content
    assert server.log[1:] == [("file.gz", f"bytes={transfer.BLOCK_BYTES}-")]


@pytest.mark.parametrize("md5", [None, "0" * 32])
def test_a_damaged_file_is_never_kept(server, get, tmp_path, md5):
    server.files["file.gz"] = CONTENT[:1000] + bytes(8) + CONTENT[1008:]
    with pytest.raises(DownloadError, match="checksum is wrong"):
        get(md5=md5)
    assert not (tmp_path / "file.gz").exists()


@pytest.mark.parametrize("soft_404", [True, False])
@pytest.mark.parametrize("ahead", [-1, 0, 1])
def test_the_newest_mesh_is_found_around_the_turn_of_the_year(server, tmp_path, soft_404, ahead):
    year = date.today().year + ahead
    server.soft_404 = soft_404
    for name in (f"desc{year}.gz", f"desc{year - 1}.gz"):
        server.publish(f"mesh/MESH_FILES/xmlmesh/{name}", CONTENT)
    server.publish("mesh/2025/asciimesh/d2025.bin", b"*NEWRECORD")
    server.publish("network/sn_current.tgz", CONTENT)
    paths = download_vocabulary(tmp_path)
    assert [path.name for path in paths] == [f"desc{year}.gz", "d2025.bin", "sn_current.tgz"]
    assert sorted(tmp_path.iterdir()) == sorted(paths)


def test_no_mesh_at_all(server, tmp_path):
    with pytest.raises(NotPublishedError, match=r"Download descYYYY\.gz yourself"):
        download_vocabulary(tmp_path)
