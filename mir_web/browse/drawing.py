"""Lays an evidence graph out from left to right, and words its legend and table."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

Graph = Mapping[str, Any]

NODE_KEYS = {"bridge": ("concept", "Bridging concept"), "parent": ("parent", "Broader heading")}
CONNECTIONS = {
    "direct": "Cited together",
    "bridge": "Bridge",
    "vocabulary": "Related in MeSH",
    "coding": "Forced by coding",
    "none": "No direct link",
}


@dataclass(frozen=True)
class Edge:
    """A row of a graph's table. `query` asks for its citations, and is empty when it has none."""

    id: str
    source_name: str
    target_name: str
    kind: str
    relation: str | None
    count: str
    enrichment: float | None
    query: str

    @property
    def connection(self) -> str:
        return CONNECTIONS[self.kind]


@dataclass(frozen=True)
class Drawing:
    elements: dict[str, Any]
    legend: list[tuple[str, str]]
    edges: list[Edge]

    @property
    def leading_edge(self) -> Edge | None:
        """The edge whose citations show before any is chosen."""
        cited = [edge for edge in self.edges if edge.query]
        return next((edge for edge in cited if edge.kind == "direct"), cited[0] if cited else None)


def draw(graph: Graph, *, source: str) -> Drawing:
    nodes = {node["id"]: node for node in graph["nodes"]}
    columns = _columns(graph)
    rows = _rows(graph, columns)
    ids = {concept: f"n{index}" for index, concept in enumerate(nodes)}
    drawn, listed = [], []
    for index, edge in enumerate(graph["edges"]):
        left, right = sorted((edge["source"], edge["target"]), key=columns.__getitem__)
        count = edge.get("count")
        drawn.append(
            {
                "id": f"e{index}",
                "source": ids[left],
                "target": ids[right],
                "kind": edge["kind"],
                "across": columns[left] != columns[right],
                "label": _label(edge),
                "width": 1.25 + min(math.log10(count or 1), 3),
            }
        )
        listed.append(
            Edge(
                id=f"e{index}",
                source_name=nodes[edge["source"]]["name"],
                target_name=nodes[edge["target"]]["name"],
                kind=edge["kind"],
                relation=edge.get("relation"),
                count=_count(edge),
                enrichment=edge.get("enrichment"),
                query=_citations_query(edge, source),
            )
        )
    elements = {
        "columns": max(columns.values(), default=0) + 1,
        "nodes": [
            {
                "id": ids[key],
                "name": node["name"],
                "role": node["role"],
                "column": columns[key],
                "row": rows[key],
            }
            for key, node in nodes.items()
        ],
        "edges": drawn,
    }
    return Drawing(elements, _legend(graph), listed)


def _count(edge: Graph) -> str:
    if edge.get("count") is None:
        return ""
    return f"{'≈' if edge.get('estimated') else ''}{edge['count']:,}"


def _label(edge: Graph) -> str:
    if edge["kind"] == "bridge":
        return _count(edge)
    citations = f"{_count(edge)} citation{'s' * (edge.get('count') != 1)}"
    if edge["kind"] == "direct":
        return citations
    if edge["kind"] == "none" and edge.get("count"):
        return f"Only {citations}"
    return CONNECTIONS[edge["kind"]]


def _citations_query(edge: Graph, source: str) -> str:
    if not edge.get("citations"):
        return ""
    query = {"source": source, "a": edge["source"], "c": edge["target"]}
    query["ids"] = ",".join(map(str, edge["citations"]))
    return urlencode(query)


def _legend(graph: Graph) -> list[tuple[str, str]]:
    roles = {node["role"] for node in graph["nodes"]}
    kinds = {edge["kind"] for edge in graph["edges"]}
    lines = CONNECTIONS | {"bridge": "Shared citations (select to read)"}
    return [key for role, key in NODE_KEYS.items() if role in roles] + [
        (f"line {kind}", meaning) for kind, meaning in lines.items() if kind in kinds
    ]


def _columns(graph: Graph) -> dict[str, int]:
    """The nodes' levels, with the unused ones closed up."""
    levels = sorted({node["level"] for node in graph["nodes"]})
    return {node["id"]: levels.index(node["level"]) for node in graph["nodes"]}


def _rows(graph: Graph, columns: Mapping[str, int]) -> dict[str, float]:
    """Rows count from the centre line, which stays free wherever an edge must pass through a column."""
    crossed = {
        column
        for edge in graph["edges"]
        for left, right in [sorted((columns[edge["source"]], columns[edge["target"]]))]
        for column in range(left + 1, right)
    }
    members = defaultdict(list)
    for key, column in columns.items():
        members[column].append(key)
    rows: dict[str, float] = {}
    for column, keys in members.items():
        if column in crossed:
            above = math.ceil(len(keys) / 2)
            rows |= {key: index - above + (index >= above) for index, key in enumerate(keys)}
        else:
            rows |= {key: index - (len(keys) - 1) / 2 for index, key in enumerate(keys)}
    return rows
