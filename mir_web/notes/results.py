"""A model's results and clusters, arranged for its pages."""

import math
from collections import defaultdict
from typing import Any

from miner.notes.methods import METHODS

Record = dict[str, Any]

# The stylesheet has this many shades for the cells of a confusion matrix.
SHADES = 4


def method_rows(results: list[Record]) -> list[Record]:
    return [
        result | {"title": METHODS[result["method"]].title, "effect": _effect(result)} for result in results
    ]


def _effect(result: Record) -> str:
    """Against the baseline, where the interval leaves no doubt."""
    if result["baseline"] is None:
        return ""
    return "better" if result["gain_low"] > 0 else "worse" if result["gain_high"] < 0 else ""


def confusion_rows(result: Record) -> list[Record]:
    """Without the labels that no test note has or was given. A cell is shaded by its share of its row."""
    matrix, rows = result["confusion"], []
    used = [number for number, row in enumerate(matrix) if any(row) or any(each[number] for each in matrix)]
    for number in used:
        label, counts = result["labels"][number], matrix[number]
        total = sum(counts)
        shades = [math.ceil(SHADES * count / max(total, 1)) for count in counts]
        cells = [{"count": counts[each], "right": each == number, "shade": shades[each]} for each in used]
        rows.append({"label": label, "cells": cells, "recall": counts[number] / total if total else None})
    return rows


def group_key(group: Record) -> str:
    """A label may have the name of a condition."""
    return f"{group['kind']}:{group['name']}"


def group_choices(clusters: list[Record]) -> list[tuple[str, list[tuple[str, str]]]]:
    names = {
        (group["kind"], group["name"], group_key(group)) for each in clusters for group in each["groups"]
    }
    return [
        (heading, [(key, name) for each, name, key in sorted(names) if each == kind])
        for kind, heading in (("label", "Labels"), ("condition", "Conditions"))
    ]


def partners(clusters: list[Record], key: str) -> list[Record]:
    """The groups that have typical words in common with one, those with most first."""
    shared: dict[tuple[str, str], list[str]] = defaultdict(list)
    for cluster in clusters:
        own = {word for group in cluster["groups"] if group_key(group) == key for word in group["words"]}
        for group in cluster["groups"]:
            if group_key(group) != key:
                shared[group["kind"], group["name"]] += [word for word in group["words"] if word in own]
    found = [{"kind": kind, "name": name, "words": words} for (kind, name), words in shared.items() if words]
    return sorted(found, key=lambda each: -len(each["words"]))
