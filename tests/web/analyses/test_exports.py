import csv
import io
import json
import math

import networkx
import openpyxl
import pytest
from lxml import etree

from mir_web.accounts.models import AuditEvent

HOSTILE = ["=1+1", "{=1+1}", "@SUM(1)", "<script>alert(1)</script>", 'a" OR "b']


@pytest.fixture
def export(api, owner, analysis):
    def fetch(kind, **query):
        reply = api(owner).get(f"/api/v1/analyses/{analysis.pk}/export/{kind}/", query)
        assert reply["Content-Disposition"] == f'attachment; filename="mir-analysis-{analysis.pk}.{kind}"'
        return reply.getvalue()

    return fetch


def as_csv(body):
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))


def as_sheet(body):
    return openpyxl.load_workbook(io.BytesIO(body))["Rules"]


@pytest.mark.parametrize("query", [{}, {"verdict": "obvious"}, {"q": "no such item"}])
def test_every_format_holds_all_the_filtered_rules(export, analysis, query):
    rules = analysis.rules.none() if "q" in query else analysis.rules.filter(**query).order_by("number")
    ids = [rule.pk for rule in rules]
    assert [int(row["id"]) for row in as_csv(export("csv", **query))] == ids
    assert [json.loads(line)["id"] for line in export("jsonl", **query).splitlines()] == ids
    assert [cell.value for cell in as_sheet(export("xlsx", **query))["A"][1:]] == ids
    model = etree.fromstring(export("pmml", **query)).find("{*}AssociationModel")
    codes = {item.get("id"): item.get("value") for item in model.iter("{*}Item")}
    sets = {each.get("id"): [codes[ref.get("itemRef")] for ref in each] for each in model.iter("{*}Itemset")}
    written = [
        (sets[each.get("antecedent")], float(each.get("lift"))) for each in model.iter("{*}AssociationRule")
    ]
    assert written == [(rule.antecedent, rule.lift) for rule in rules]
    assert AuditEvent.objects.filter(action="export").count() == 4


def test_names_stay_text_and_infinity_is_shown(export, analysis):
    for number, name in enumerate(HOSTILE):
        analysis.rules.filter(number=number).update(
            antecedent=[name], antecedent_names=[name], conviction=math.inf
        )
    rows = as_csv(export("csv"))[: len(HOSTILE)]
    assert [row["antecedent"] for row in rows] == ["'=1+1", "{=1+1}", "'@SUM(1)", *HOSTILE[3:]]
    assert rows[0]["conviction"] == "inf"
    cells = as_sheet(export("xlsx"))["C"][1 : len(HOSTILE) + 1]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in HOSTILE]
    assert {item.get("value") for item in etree.fromstring(export("pmml")).iter("{*}Item")} >= set(HOSTILE)


def test_graphml_holds_the_graph_of_the_evidence(api, owner, analysis):
    rule = analysis.rules.filter(reason="bridge").order_by("number").first()
    evidence = api(owner).get(f"/api/v1/rules/{rule.pk}/evidence/").json()
    graph = networkx.parse_graphml(api(owner).get(f"/api/v1/rules/{rule.pk}/graphml/").content)
    edges = [edge for link in evidence for edge in link["graph"]["edges"]]
    assert len(edges) > 1
    for edge in edges:
        assert graph.edges[edge["source"], edge["target"]].get("count") == edge["count"]
