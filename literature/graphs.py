"""The association graph that explains a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

# More bridges than these crowd a drawing, and a list.
BRIDGES_DRAWN = 5
BRIDGES_LISTED = 10

Role = Literal["antecedent", "consequent", "bridge", "parent"]
EdgeKind = Literal["direct", "bridge", "vocabulary", "coding", "none"]


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    """A descriptor id; `word:...` for a word of the `terms` method; `item:...` for an unlinked item."""
    name: str
    role: Role
    level: int
    """The column to draw it in: 0 for the antecedent, and highest for the consequent."""
    types: tuple[str, ...] = ()
    count: int | None = None
    """The citations on it."""


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    target: str
    kind: EdgeKind
    count: int | None = None
    """The citations that hold both ends."""
    enrichment: float | None = None
    """That count over the count expected of unrelated concepts."""
    relation: str | None = None
    """A relation that the Semantic Network allows from source to target: possible, not proven."""
    citations: tuple[str, ...] = ()
    estimated: bool = False
    """Whether the count was scaled up from a sample of citations."""


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()

    @classmethod
    def in_columns(cls, nodes: Sequence[Node], edges: Iterable[Edge]) -> "Graph":
        """Numbers the levels without gaps, and puts the last node in a column of its own."""
        columns = sorted({node.level for node in nodes[:-1]})
        placed = [replace(node, level=columns.index(node.level)) for node in nodes[:-1]]
        return cls((*placed, replace(nodes[-1], level=len(columns))), tuple(edges))

    def to_dict(self) -> dict[str, Any]:
        return {
            "nodes": [_fields(node) | {"types": list(node.types)} for node in self.nodes],
            "edges": [_fields(edge) | {"citations": list(edge.citations)} for edge in self.edges],
        }


def _fields(part: Node | Edge) -> dict[str, Any]:
    return {name: getattr(part, name) for name in part.__slots__}
