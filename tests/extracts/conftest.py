import textwrap

import pytest

from miner.extracts import Mapping, read_extract


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        return path

    return write_file


@pytest.fixture
def read(write):
    """Reads one file's content, or several files' by their names. Keywords are the mapping."""

    def read_files(files, **mapping):
        files = files if isinstance(files, dict) else {"extract.csv": files}
        paths = [write(name, content) for name, content in files.items()]
        reading = read_extract(paths, Mapping.from_dict(mapping))
        again = read_extract(paths, Mapping.from_dict(reading.mapping.to_dict()))
        assert again.report == reading.report, "the resolved mapping must read the same way"
        return reading

    return read_files
