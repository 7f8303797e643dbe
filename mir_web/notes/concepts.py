"""What the concept page says of one node of the hierarchy."""

from dataclasses import dataclass

from literature.pairs import UnknownConceptError, require_concept
from mir_web.home import current_vocabulary, vocabulary_folder
from ontology.hierarchy import Hierarchy, open_hierarchy
from ontology.importance import Measure, importance, neighbourhood

# The most central concepts, listed as somewhere to start.
LEADERS = 12


@dataclass(frozen=True)
class Score:
    """`rank` is 1 for the highest. Equal scores share a rank."""

    measure: Measure
    value: float
    rank: int


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    pagerank: float
    hops: int = 0


@dataclass(frozen=True)
class Concept:
    id: str
    name: str
    terms: list[str]
    hierarchy: str
    hierarchy_size: int
    scores: list[Score]
    nodes: list[Node]
    edges: list[dict[str, str]]
    left_out: int


def current_hierarchy() -> Hierarchy:
    return open_hierarchy(current_vocabulary(), vocabulary_folder())


def describe_concept(text: str) -> Concept:
    """`text` is an id, a name or a synonym."""
    hierarchy = current_hierarchy()
    node = _find(hierarchy, text)
    around, ids = neighbourhood(hierarchy, node), hierarchy.ids
    return Concept(
        id=ids[node],
        name=hierarchy.terms[node][0],
        terms=list(hierarchy.terms[node][1:]),
        hierarchy=hierarchy.name,
        hierarchy_size=len(hierarchy),
        scores=[_score(hierarchy, node, measure) for measure in Measure],
        nodes=[_node(hierarchy, other, hops) for other, hops in around.hops.items()],
        edges=[{"child": ids[child], "parent": ids[parent]} for child, parent in around.edges],
        left_out=around.left_out,
    )


def most_central() -> list[Node]:
    hierarchy = current_hierarchy()
    return [_node(hierarchy, node) for node in (-importance(hierarchy, Measure.PAGERANK)).argsort()[:LEADERS]]


def _find(hierarchy: Hierarchy, text: str) -> int:
    node = hierarchy.find(text)
    if node is None:
        node = hierarchy.index(require_concept(current_vocabulary(), text))
    if node is None:
        raise UnknownConceptError(f"“{text}” is not in the loaded hierarchy, {hierarchy.name}.")
    return node


def _node(hierarchy: Hierarchy, node: int, hops: int = 0) -> Node:
    pagerank = float(importance(hierarchy, Measure.PAGERANK)[node])
    return Node(hierarchy.ids[node], hierarchy.terms[node][0], pagerank, hops)


def _score(hierarchy: Hierarchy, node: int, measure: Measure) -> Score:
    # Later digits are the solver's noise, by which nothing should be ranked.
    scores = importance(hierarchy, measure).round(10)
    return Score(measure, float(scores[node]), int((scores > scores[node]).sum()) + 1)
