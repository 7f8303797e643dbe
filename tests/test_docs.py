"""The docs can fail: their commands run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from miner.synthetic import generate_cohort, write_extract
from tests.processes.installation import PASSWORD, Installation

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)).replace(
        "\\\n", " "
    )
    return [shlex.split(line, comments=True) for line in re.findall(r"^\$ mir (.*)", blocks, re.M)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.processes
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_run(page, tmp_path, request):
    write_extract(generate_cohort(4000, seed=1, items=120), tmp_path / "cohort.csv")
    if any(word.startswith("data/") for command in commands(page) for word in command):
        (tmp_path / "data").symlink_to(request.getfixturevalue("shared_data"))
    site = Installation(tmp_path)
    for command in commands(page):
        done = site.run(*command, stdin=PASSWORD, check=False)
        assert done.returncode == 0, (command, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}
