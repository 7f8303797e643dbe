"""Rules as files: CSV, xlsx, JSON Lines and PMML."""

from __future__ import annotations

import math
from collections.abc import Callable
from importlib.metadata import version
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from django.db.models import QuerySet
from lxml import etree

from mir_web.analyses.models import Rule
from mir_web.analyses.records import STORED, records
from mir_web.analyses.viewer import Viewer
from mir_web.analyses.xml_elements import add_element

if TYPE_CHECKING:
    import polars as pl

PMML = "http://www.dmg.org/PMML-4_4"


def rules_frame(viewer: Viewer, rules: QuerySet[Rule]) -> pl.DataFrame:
    """One row a rule, with its `details` as columns of their own."""
    import polars as pl

    rows = [(record.pop("details"), record) for record in records(viewer, rules)]
    if not rows:
        return pl.DataFrame(schema=[name.removesuffix("_id") for name in STORED if name != "details"])
    return pl.DataFrame([record | details for details, record in rows], infer_schema_length=None)


def _write_csv(viewer: Viewer, rules: QuerySet[Rule], file: IO[bytes]) -> None:
    from mir_web.tables import write_csv

    file.write(b"\xef\xbb\xbf")  # without it, Excel misreads every accented name
    write_csv(rules_frame(viewer, rules), file)


def _write_json_lines(viewer: Viewer, rules: QuerySet[Rule], file: IO[bytes]) -> None:
    from mir_web.tables import write_json_lines

    write_json_lines(rules_frame(viewer, rules), file)


def _write_xlsx(viewer: Viewer, rules: QuerySet[Rule], file: IO[bytes]) -> None:
    from django.conf import settings
    from xlsxwriter import Workbook

    from mir_web.tables import flatten

    frame = flatten(rules_frame(viewer, rules))
    text_stays_text = {"strings_to_formulas": False, "strings_to_urls": False}
    options = {"constant_memory": True, "tmpdir": str(settings.FILE_UPLOAD_TEMP_DIR), **text_stays_text}
    with Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        sheet = book.add_worksheet("Rules")
        # Or `{=...}` would become an array formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(frame), frame.width - 1)
        for column, name in enumerate(frame.columns):
            sheet.set_column(column, column, 45 if name.endswith("_names") or name == "why" else 15)
        sheet.write_row(0, 0, frame.columns, bold)
        for number, row in enumerate(frame.iter_rows(), 1):
            sheet.write_row(number, 0, ["inf" if value == math.inf else value for value in row])
        about = book.add_worksheet("Parameters")
        about.set_column(0, 1, 28)
        for number, (name, value) in enumerate(_provenance(viewer).items()):
            about.write_string(number, 0, name, bold)
            about.write_string(number, 1, str(value))


def _provenance(viewer: Viewer) -> dict[str, Any]:
    analysis = viewer.analysis
    facts = {
        "synthetic": analysis.cohort.synthetic,
        **viewer.parameters,
        "source_size": analysis.source_size,
        "vocabulary": analysis.vocabulary_release,
    }
    return {name: value for name, value in facts.items() if value not in (None, [], "")}


def _write_pmml(viewer: Viewer, rules: QuerySet[Rule], file: IO[bytes]) -> None:
    """PMML 4.4 requires a rule's support and confidence, so rules whose figures are withheld are left out."""
    rows = list(records(viewer, viewer.with_figures(rules)))
    sides = [(row[side], row[f"{side}_names"]) for row in rows for side in ("antecedent", "consequent")]
    names = {key: name for keys, labels in sides for key, name in zip(keys, labels, strict=True)}
    items = {key: number for number, key in enumerate(names, 1)}
    sets = {keys: number for number, keys in enumerate(dict.fromkeys(tuple(keys) for keys, _ in sides), 1)}

    root = etree.Element(f"{{{PMML}}}PMML", version="4.4", nsmap={None: PMML})
    header = add_element(root, "Header")
    for name, value in _provenance(viewer).items():
        add_element(header, "Extension", name=name, value=value)
    add_element(header, "Application", name="MIR", version=version("mir"))
    dictionary = add_element(root, "DataDictionary", numberOfFields=2)
    model = add_element(
        root,
        "AssociationModel",
        functionName="associationRules",
        numberOfTransactions=viewer.analysis.visit_count,
        minimumSupport=min((row["support"] for row in rows), default=0),
        minimumConfidence=min((row["confidence"] for row in rows), default=0),
        numberOfItems=len(items),
        numberOfItemsets=len(sets),
        numberOfRules=len(rows),
    )
    schema = add_element(model, "MiningSchema")
    for name, usage in (("visit", "group"), ("item", "active")):
        add_element(dictionary, "DataField", name=name, optype="categorical", dataType="string")
        add_element(schema, "MiningField", name=name, usageType=usage)
    for key, number in items.items():
        add_element(model, "Item", id=number, value=key, mappedValue=names[key])
    for keys, number in sets.items():
        itemset = add_element(model, "Itemset", id=number, numberOfItems=len(keys))
        for key in keys:
            add_element(itemset, "ItemRef", itemRef=items[key])
    for row in rows:
        ends = {side: sets[tuple(row[side])] for side in ("antecedent", "consequent")}
        figures = {name: row[name] for name in ("id", "support", "confidence", "lift", "leverage")}
        rule = add_element(model, "AssociationRule", None, **ends, **figures)
        for name in ("verdict", "reason", "data_check"):
            if row[name]:
                add_element(rule, "Extension", name=name, value=row[name])
    etree.ElementTree(root).write(file, xml_declaration=True, encoding="UTF-8", pretty_print=True)


class Format(NamedTuple):
    content_type: str
    write: Callable[[Viewer, QuerySet[Rule], IO[bytes]], None]


FORMATS = {
    "csv": Format("text/csv", _write_csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _write_xlsx),
    "jsonl": Format("application/jsonl", _write_json_lines),
    "pmml": Format("application/xml", _write_pmml),
}
