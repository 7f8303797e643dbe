from datetime import timedelta
from math import inf

import pytest

from literature.graphs import Edge, Graph, Node
from mir_web.browse.charts import LogScale
from mir_web.browse.drawing import draw
from mir_web.browse.templatetags.ui import duration, percent, ratio
from tests.web.browse.made import BRIDGED


def test_edges_run_left_to_right_whichever_way_the_relation_points():
    nodes = (Node("a", "A", "antecedent", 0), Node("b", "B", "bridge", 2), Node("c", "C", "consequent", 5))
    graph = Graph(nodes, (Edge("a", "b", "bridge"), Edge("c", "b", "bridge")))
    drawing = draw(graph.to_dict(), source="sample")
    columns = {node["id"]: node["column"] for node in drawing.elements["nodes"]}
    assert [(columns[e["source"]], columns[e["target"]]) for e in drawing.elements["edges"]] == [
        (0, 1),
        (1, 2),
    ]
    assert (drawing.edges[1].source_name, drawing.edges[1].target_name) == ("C", "B")


@pytest.mark.parametrize("bridges", range(1, 6))
def test_no_bridge_sits_on_a_direct_edge_or_on_another(bridges):
    inner = [Node(str(number), "B", "bridge", 1) for number in range(bridges)]
    nodes = (Node("a", "A", "antecedent", 0), *inner, Node("c", "C", "consequent", 2))
    drawing = draw(Graph(nodes, (Edge("a", "c", "direct", 9),)).to_dict(), source="sample")
    rows = {node["row"] for node in drawing.elements["nodes"] if node["role"] == "bridge"}
    assert len(rows) == bridges
    assert 0 not in rows


def test_an_estimated_count_is_marked_and_the_legend_names_only_what_is_drawn():
    drawing = draw(BRIDGED, source="library")
    assert [edge.count for edge in drawing.edges] == ["120", "≈8"]
    assert [key for key, _ in drawing.legend] == ["concept", "line bridge"]
    assert drawing.leading_edge.query == "source=library&a=D006073&c=D014527&ids=1%2C2"


def test_a_log_scale_clamps_and_has_round_ticks():
    scale = LogScale(1, 100, 0, 10)
    assert [scale(value) for value in (0, 10, inf)] == [0, 5, 10]
    assert scale.ticks(5) == [1, 3, 10, 30, 100]


def test_figures_keep_the_digits_that_matter():
    assert list(map(percent, (None, 0, 0.00042, 0.042, 0.42, 0.999, 1))) == [
        *("–", "0%", "0.042%", "4.2%", "42%", ">99%", "100%")
    ]
    assert list(map(ratio, (None, 1.04, 7.31, 1280.4, inf))) == ["–", "1.04", "7.3", "1,280", "∞"]
    assert [duration(timedelta(seconds=each)) for each in (12, 70, 9000)] == [
        *("about 15 seconds", "about 1 minute", "about 2 hours")
    ]
