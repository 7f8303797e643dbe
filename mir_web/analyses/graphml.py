"""A rule's graphs as GraphML."""

from typing import Any

from lxml import etree

from mir_web.analyses.xml_elements import add_element

GRAPHML = "http://graphml.graphdrawing.org/xmlns"
GRAPH_FIELDS = {
    "node": {"name": "string", "role": "string", "types": "string"},
    "edge": {
        "kind": "string",
        "count": "long",
        "enrichment": "double",
        "relation": "string",
        "citations": "string",
    },
}


def as_graphml(evidence: list[dict[str, Any]]) -> bytes:
    """All of a rule's graphs as one, joined where they share a concept."""
    graphs = [each["graph"] for each in evidence]
    parts: dict[str, dict[tuple[tuple[str, str], ...], dict[str, Any]]] = {
        "node": {(("id", node["id"]),): node for graph in graphs for node in graph["nodes"]},
        "edge": {
            (("source", edge["source"]), ("target", edge["target"])): edge
            for graph in graphs
            for edge in graph["edges"]
        },
    }
    root = etree.Element(f"{{{GRAPHML}}}graphml", nsmap={None: GRAPHML})
    for tag, fields in GRAPH_FIELDS.items():
        for name, kind in fields.items():
            add_element(root, "key", None, id=name, for_=tag, **{"attr.name": name, "attr.type": kind})
    graph = add_element(root, "graph", edgedefault="undirected")
    for tag, fields in GRAPH_FIELDS.items():
        for identity, values in parts[tag].items():
            element = add_element(graph, tag, None, **dict(identity))
            for name in fields:
                if (value := values.get(name)) is not None:
                    add_element(
                        element, "data", "; ".join(value) if isinstance(value, list) else value, key=name
                    )
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
