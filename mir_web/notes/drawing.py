"""Lays a concept's neighbourhood out as a tree, with a column for each hop and a row for each leaf."""

import math
from dataclasses import dataclass
from itertools import count
from textwrap import shorten

from mir_web.notes.concepts import Concept, Node

ROW, MARGIN = 22, 14
# Where each hop's column starts, and where the drawing ends.
COLUMNS = (14, 56, 336, 616, 880)
# The widest that a letter of a label is on average, and the room that an edge needs to bend in.
LETTER, BEND = 6.3, 56


@dataclass(frozen=True)
class Mark:
    """`relation` is what the node is to `via`, its neighbour one hop nearer: broader or narrower."""

    node: Node
    x: int
    y: int
    radius: int
    text: str
    via: Node | None
    relation: str

    @property
    def text_x(self) -> int:
        return self.x + self.radius + 5


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    marks: list[Mark]
    # An SVG path and its class.
    lines: list[tuple[str, str]]


def draw(concept: Concept) -> Drawing:
    links = [(edge["child"], edge["parent"]) for edge in concept.edges]
    relations = dict.fromkeys(links, "broader") | {(parent, child): "narrower" for child, parent in links}
    nearer = {
        node: [
            other
            for other in concept.nodes
            if other.hops == node.hops - 1 and (other.id, node.id) in relations
        ]
        for node in concept.nodes
    }
    lowest = min(node.pagerank for node in concept.nodes)
    rows, marks = count(), {}

    def place(node: Node, via: Node | None) -> int:
        onward = [other for other in concept.nodes if nearer[other][:1] == [node]]
        # The centre's own kinds come before its parents, whose many children would push them out of sight.
        first = "broader" if via else "narrower"
        onward.sort(key=lambda other: (relations[node.id, other.id] != first, other.name))
        # The centre has the top row to itself. Any other node stands level with the first that it leads to.
        heights = [] if via and onward else [MARGIN + ROW * next(rows)]
        heights += [place(other, node) for other in onward]
        x, y = COLUMNS[node.hops], heights[0]
        letters = int((COLUMNS[node.hops + 1 if via else -1] - x - BEND) / LETTER)
        radius = min(9, 3 + round(math.log(node.pagerank / lowest, 3)))
        text = shorten(node.name, letters, placeholder="…")
        marks[node] = Mark(node, x, y, radius, text, via, relations[via.id, node.id] if via else "centre")
        return y

    place(concept.nodes[0], None)
    lines = [
        (_path(marks[other], marks[node]), relations[other.id, node.id] + " again" * (other != others[0]))
        for node, others in nearer.items()
        for other in others
    ]
    return Drawing(
        COLUMNS[-1], 2 * MARGIN + ROW * (next(rows) - 1), [marks[each] for each in concept.nodes], lines
    )


def _path(start: Mark, end: Mark) -> str:
    """Down from the centre, or else along to the end of the label's column. Then a curve."""
    stop = end.x - end.radius
    if start.via is None:
        return (
            f"M{start.x},{start.y}V{end.y - ROW // 2}Q{start.x},{end.y} {start.x + ROW // 2},{end.y}H{stop}"
        )
    bend, middle = stop - BEND + 12, stop - BEND // 2
    return f"M{start.x},{start.y}H{bend}C{middle},{start.y} {middle},{end.y} {stop},{end.y}"
