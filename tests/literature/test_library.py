import json
import random

import pytest
from filelock import FileLock

from literature.formats.errors import CitationFileError
from literature.library import (
    LibraryError,
    chunks,
    library_size,
    load_literature,
    loaded_files,
    loading,
    open_library,
    open_sample,
    opening,
    source,
)
from ontology.release import Heading
from ontology.vocabulary import bundled_vocabulary
from tests.literature.world import ID, TREES, make_vocabulary, write_records

FEVER, RASH = ID["Marsh Fever"], ID["Copper Rash"]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def load(tmp_path, folder, small_vocabulary):
    def load(*files, **options):
        paths = [tmp_path / f"{place}.jsonl" for place in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_text(content) if isinstance(content, str) else write_records(path, content)
        load_literature(paths, folder, small_vocabulary, **options)
        return open_library(folder, small_vocabulary)

    return load


def deletion(*pmids):
    listed = "".join(f"<PMID>{pmid}</PMID>" for pmid in pmids)
    return f"<PubmedArticleSet><DeleteCitation>{listed}</DeleteCitation></PubmedArticleSet>"


@pytest.mark.parametrize("seed", range(4))
def test_any_history_of_loads_equals_a_dictionary(seed, load, folder, small_vocabulary, monkeypatch):
    monkeypatch.setattr(chunks, "BATCH", 7)
    monkeypatch.setattr(chunks, "CHUNK", 20)
    monkeypatch.setattr(loading, "FULL_PART", 30)
    chance, names = random.Random(seed), list(TREES)[:6]
    held, retracted = {}, set()
    for _ in range(4):
        records = [
            {
                "id": chance.choice(["", "doi:é/"]) + str(chance.randint(1, 60)),
                "year": chance.choice([None, 1985, 1986]),
                "title": ". ".join(chance.sample(names, chance.randint(0, 3))),
                "retracted": chance.random() < 0.03,
            }
            for _ in range(45)
        ]
        deleted = chance.sample(range(1, 61), 5)
        library = load(records, deletion(*deleted))
        retracted |= {record["id"] for record in records if record["retracted"]}
        held |= {record["id"]: record for record in records}
        held = {key: record for key, record in held.items() if key not in {*retracted, *map(str, deleted)}}

        early = {key: record for key, record in held.items() if record["year"] == 1985}
        for view, expected in ((library, held), (library.before(1986), early)):
            assert view.size == len(view.survey()) == len(expected)
            for name in names:
                naming = {key for key, record in expected.items() if name in record["title"]}
                assert view.frequencies()[small_vocabulary.index(ID[name])] == len(naming)
                if name == "Heart Ailments":
                    naming = {key for key, record in expected.items() if "Heart" in record["title"]}
                assert view.counts([ID[name]]) == [len(naming)]
                assert set(view.mentions(ID[name]).ids) == naming
                assert {citation.id for citation in view.abstracts(((ID[name],),), 999)} == naming
            both = {
                key for key, each in expected.items() if "Fever" in each["title"] and "Rash" in each["title"]
            }
            [joint] = view.joints([((FEVER,), (RASH,))])
            assert joint.count == len(both)
            assert set(joint.citations) <= both
            assert len(joint.citations) == min(len(both), 5)
        assert [each.title for each in library.citations([*held, "999"])] == [
            each["title"] for each in held.values()
        ]
    assert library_size(folder) == len(held)


def test_headings_count_as_mentions(load):
    assert load([{"pmid": 1, "title": "Marsh fever", "mesh": ["Marsh Fever", "Copper Rash", "Gone"]}]).counts(
        [FEVER, RASH]
    ) == [1, 1]


def test_files_read_in_parallel_still_apply_in_order(load, folder):
    first = [{"pmid": pmid, "title": "Marsh Fever"} for pmid in range(1, 3000)]
    library = load(first, [{"pmid": 7, "title": "Copper Rash"}], workers=2)
    assert library.counts([FEVER, RASH]) == [2998, 1]
    assert loaded_files(folder) == ["0.jsonl", "1.jsonl"]


def test_a_failed_load_changes_nothing_and_leaves_nothing(load, folder, small_vocabulary):
    load([{"pmid": 1, "title": "Marsh Fever"}])
    before = sorted(folder.iterdir())
    with pytest.raises(CitationFileError, match="line 2"):
        load([{"pmid": 1, "title": "Copper Rash"}], '{"pmid": 2}\n{"pmid": 3, "tit')
    assert open_library(folder, small_vocabulary).counts([FEVER, RASH]) == [1, 0]
    assert sorted(folder.iterdir()) == before


def test_a_load_is_unseen_until_it_ends_and_an_open_library_keeps_its_state(load, folder):
    old = load([{"pmid": 1, "title": "Marsh Fever"}])
    seen = []
    new = load(
        [{"pmid": 2, "title": "Marsh Fever"}],
        [{"pmid": 3}],
        progress=lambda *_: seen.append(library_size(folder)),
    )
    assert seen == [1, 1, 1]
    assert (old.counts([FEVER]), new.counts([FEVER])) == ([1], [2])


def test_loading_a_file_again_takes_no_more_disk(load, folder):
    records = [{"pmid": pmid, "title": "Marsh Fever"} for pmid in range(1, 50)]
    load(records)
    files = len(list(folder.iterdir()))
    assert load(records).size == 49
    assert len(list(folder.iterdir())) == files


def test_a_second_load_is_refused_while_one_runs(load, folder, monkeypatch):
    load([{"pmid": 1}])
    monkeypatch.setattr(loading, "LOCK_WAIT_SECONDS", 0)
    with FileLock(folder / "library.lock"), pytest.raises(LibraryError, match="Another load"):
        load([{"pmid": 2}])


def test_a_new_vocabulary_finds_its_new_concepts_in_the_stored_text(load, folder, monkeypatch):
    load(
        [
            {"pmid": 1, "title": "Marsh Fever"},
            {"pmid": 2, "title": "Iron Itch"},
            {"pmid": 3, "mesh": ["Iron Itch"]},
        ]
    )
    newer = make_vocabulary(Heading("D000001", "Iron Itch", ("C17.200",)))
    with monkeypatch.context() as patch, pytest.raises(LibraryError, match="load_literature"):
        patch.setattr(opening, "REINDEX_ON_OPENING", 2)
        open_library(folder, newer)
    assert open_library(folder, newer).counts([FEVER, "D000001"]) == [1, 2]


def test_what_is_remembered_belongs_to_one_state_and_one_span_of_years(load, folder, small_vocabulary):
    library = load([{"pmid": 1, "year": 1980}])
    assert library.remember("key", lambda: {"n": 1}) == {"n": 1}
    assert open_library(folder, make_vocabulary()).remember("key", lambda: {"n": 2}) == {"n": 1}
    assert library.before(1990).remember("key", lambda: {"n": 3}) == {"n": 3}
    assert load([{"pmid": 2}]).remember("key", lambda: {"n": 4}) == {"n": 4}


def test_a_common_concept_is_sampled_across_its_citations(load, monkeypatch):
    monkeypatch.setattr(source, "PROFILE_CITATIONS", 4)
    library = load([{"pmid": pmid, "title": "Marsh Fever"} for pmid in range(1, 41)])
    assert list(library.mentions(FEVER).ids) == ["1", "11", "21", "31"]


def test_an_empty_damaged_or_newer_library_says_so(load, folder, small_vocabulary):
    with pytest.raises(LibraryError, match="empty"):
        open_library(folder, small_vocabulary)
    load([{"pmid": 1}])
    [part] = folder.glob("*.part")
    part.write_bytes(part.read_bytes()[:200])
    with pytest.raises(LibraryError, match="damaged"):
        open_library(folder, make_vocabulary())
    with pytest.raises(LibraryError, match="damaged"):
        load([{"pmid": 2}])
    (folder / "library.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(LibraryError, match="newer MIR"):
        load([{"pmid": 2}])
    assert part.exists()


def test_the_sample_opens_under_any_vocabulary_and_holds_no_text():
    sample = open_sample(bundled_vocabulary())
    alone = open_sample(make_vocabulary(Heading("D006073", "Gout", ("C05.900",))))
    assert sample.size == alone.size > 50_000
    assert alone.counts(["D006073"]) == [sample.frequencies()[bundled_vocabulary().index("D006073")]] != [0]
    [citation] = sample.citations(sample.joints([(("D006073",),)])[0].citations[:1])
    assert citation.pmid and citation.year and not citation.title
