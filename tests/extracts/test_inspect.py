import json

from click.testing import CliRunner

from mir_web.commands.inspect import command

EXTRACT = "who,age,a,b\nA,70,4019,4280\nA,30,4019,\n"


def inspected(*arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    return json.loads(result.stdout)


def test_inspect_reports_counts_and_shares(write):
    record = inspected(write("a.csv", "visit,dx\n1,4019\n1,4280\n2,4019\n2,QQ-7\n3,\n"))
    expected = {"layout": "long", "patients": 2, "visits": 2, "items": 3, "entries": 4, "skipped": 1}
    assert record.items() >= (expected | {"labelled": 0.75, "linked": 0.75}).items()


def test_flags_override_a_mapping_file_and_select(write):
    mapping = write("mapping.json", '{"codes": ["a"], "patient": "who"}')
    record = inspected(write("a.csv", EXTRACT), "--mapping", mapping, "--codes", "a,b", "--min-age", 65)
    assert (record["mapping"]["codes"], record["mapping"]["patient"]) == (["a", "b"], "who")
    assert (record["visits"], record["entries"]) == (1, 2)


def test_the_level_may_be_mesh(write):
    record = inspected(write("a.csv", "visit,dx\n1,4280\n"), "--level", "mesh")
    assert record["samples"][0]["items"] == [{"key": "D006333", "label": "Heart Failure"}]
