import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from literature.calibrated.partners import _unknown
from literature.calibrated.profiles import Reader
from literature.discovery import discover, explain, judge_pairs
from literature.options import RANKINGS, JudgingOptions
from literature.pairs import PairsFileError, UnknownConceptError, read_pairs
from literature.quotes import cited_sentences
from mir_web.cli import mir as cli
from tests.literature.world import ID, write_records


@pytest.mark.parametrize("ranking", RANKINGS)
def test_discovery_finds_the_planted_partner_and_no_known_one(planted, small_vocabulary, ranking):
    found = discover(planted, small_vocabulary, "glass bones", ranking=ranking, among="conditions")
    assert (found[0]["c_name"], found[0]["bridges"][0]["name"]) == ("Marsh Fever", "Zorbin")
    names = [each["c_name"] for each in discover(planted, small_vocabulary, "Marsh Fever", ranking=ranking)]
    assert "Glass Bones" in names
    assert {"Copper Rash", "Zorbin", "Marsh Fever"}.isdisjoint(names)
    assert discover(planted, small_vocabulary, "Glass Bones", JudgingOptions(before=1990)) == []


def test_a_partner_missing_only_from_the_sample_is_not_unknown(planted, small_vocabulary):
    narrow = replace(planted)
    without_rash = planted.mentions(ID["Marsh Fever"]).take(np.arange(40, 80))
    narrow.mentions = lambda concept: (
        without_rash if concept == ID["Marsh Fever"] else planted.mentions(concept)
    )
    reader = Reader(narrow, small_vocabulary)
    candidates = iter([ID["Copper Rash"], ID["Glass Bones"]])
    assert list(_unknown(reader, reader.study(ID["Marsh Fever"]), candidates, 5)) == [(ID["Glass Bones"], 0)]


def test_explain_is_a_judge_record_with_its_graph(planted, small_vocabulary):
    record = explain(planted, small_vocabulary, "marsh fevers", ID["Glass Bones"].lower())
    assert record.pop("graph")["nodes"][1]["name"] == "Zorbin"
    assert [record] == judge_pairs(planted, small_vocabulary, [("Marsh Fever", "Glass Bones")])
    with pytest.raises(UnknownConceptError, match="Did you mean: Marsh Fever"):
        explain(planted, small_vocabulary, "marsh", "Glass Bones")


@pytest.mark.parametrize("other", [ID["Zorbin"], "word:zorbin"])
def test_the_quoted_sentence_names_both_ends(planted, small_vocabulary, other):
    ids = planted.joints([((ID["Marsh Fever"],), (ID["Zorbin"],))])[0].citations
    quotes = cited_sentences(planted, small_vocabulary, ID["Marsh Fever"], other, ids)
    assert [(quote.id, quote.year, quote.sentence) for quote in quotes] == [
        (each, 1980, "We saw Marsh Fever with Zorbin.") for each in ids
    ]


@pytest.mark.parametrize(
    "content",
    [
        b'a,c\nGout,"M\xc3\xa9ni\xc3\xa8re, Disease"\n',
        "\ufeffMy pairs\r\n\r\nn;C;A\r\n1; Ménière, Disease ;Gout\r\n;;\r\n".encode(),
        "a\tc\nGout\tMénière, Disease\n".encode("utf-16"),
        "a|c\rGout|Ménière, Disease\r".encode("cp1252"),
        '{"A": "Gout", "c": "Ménière, Disease"}\n\n'.encode(),
    ],
)
def test_pairs_are_read_as_people_save_them(content, tmp_path):
    (tmp_path / "pairs").write_bytes(content)
    assert read_pairs(tmp_path / "pairs") == [("Gout", "Ménière, Disease")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("x,y\n1,2", "no header"),
        ("a,c\nGout,Arthritis, Rheumatoid", "row 2"),
        ('{"a": 1}', "line 1"),
    ],
)
def test_an_unclear_file_of_pairs_names_the_cause(content, cause, tmp_path):
    (tmp_path / "pairs").write_text(content)
    with pytest.raises(PairsFileError, match=cause):
        read_pairs(tmp_path / "pairs")


def test_the_commands_load_judge_explain_and_discover(tmp_path, monkeypatch):
    monkeypatch.setenv("MIR_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NCBI_EMAIL", raising=False)

    def mir(*arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()], result.stderr

    (tmp_path / "pairs.csv").write_text("a,c\ngout,kidney stones\nGout,Uric Acid\nGout,nonesuch\n")
    status, _, said = mir("judge", tmp_path / "pairs.csv")
    assert status and "load_literature" in said

    titles = ["Gout and uric acid", "Kidney stones of uric acid", *["Glaucoma"] * 20] * 30
    write_records(
        tmp_path / "a.jsonl", [{"pmid": pmid, "title": title} for pmid, title in enumerate(titles, 1)]
    )
    assert "660 citations" in mir("load_literature", tmp_path / "a.jsonl")[2]
    _, records, said = mir("judge", tmp_path / "pairs.csv")
    assert [record["reason"] for record in records] == ["bridge", "literature", "unlinked"]
    assert "nonesuch" in said
    [record] = mir("explain", "Gout", "Kidney Calculi", "--ranking", "minimum_mi")[1]
    assert record["bridges"] == [{"id": "D014527", "name": "Uric Acid"}]
    assert [record["c_name"] for record in mir("discover", "Gout")[1]] == ["Kidney Calculi"]
    assert mir("discover", "Glaucoma")[:2] == (0, [])
    assert "--false-bridge-rate" in mir("explain", "Gout", "Glaucoma", "--false-bridge-rate", "8")[2]
