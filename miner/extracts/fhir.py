"""FHIR Bundles and bulk NDJSON, restated as ordinary related tables."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from miner.extracts import systems
from miner.extracts.containers import File
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.mapping import Mapping
from miner.extracts.report import Skipped, Tally
from miner.extracts.tables import Table
from ontology.items import Kind, System

Resource = dict[str, Any]

_ITEM_COLUMNS = ("patient_id", "visit_id", "date", "code", "code_system", "description")
_COLUMNS = {
    "conditions": _ITEM_COLUMNS,
    "medications": _ITEM_COLUMNS,
    "procedures": _ITEM_COLUMNS,
    "patients": ("patient_id", "sex", "birth_date", "death_date"),
    "visits": ("visit_id", "patient_id", "date"),
    "measurements": ("patient_id", "date", "test", "value"),
}
_TABLES = {
    "Condition": "conditions",
    "Patient": "patients",
    "Encounter": "visits",
    "Observation": "measurements",
    "Procedure": "procedures",
    "MedicationRequest": "medications",
    "MedicationStatement": "medications",
    "MedicationAdministration": "medications",
}
_DATES = (
    *("onsetDateTime", "onsetPeriod", "recordedDate", "assertedDate", "dateRecorded", "authoredOn"),
    *(
        "period",
        "actualPeriod",
        "performedDateTime",
        "performedPeriod",
        "effectiveDateTime",
        "effectivePeriod",
    ),
)
_NOT_TRUE = frozenset({"refuted", "entered-in-error", "not-done", "not-taken", "cancelled"})
# Of a concept's several codings, the one that MIR knows most about.
_PREFERRED = (System.ICD10, System.ICD9, System.SNOMED)


def is_fhir(file: File) -> bool:
    return b'"resourceType"' in file.head(1 << 20).replace(b"\0", b"")


def restate_fhir(files: Sequence[File], mapping: Mapping, tally: Tally) -> list[Table]:
    unwanted = {f"{kind}s" for kind in (Kind.MEDICATION, Kind.PROCEDURE) if kind not in (mapping.kinds or ())}
    reader = _Reader(unwanted | ({"measurements"} if mapping.measurements else set()))
    for file in files:
        for line, document in _documents(file):
            try:
                reader.add(document)
            except (AttributeError, TypeError, KeyError, RecursionError):
                raise UnreadableExtractError(
                    f"Line {line} of {file.name} is not a valid FHIR resource."
                ) from None
    if not reader.rows["conditions"]:
        raise UnreadableExtractError("The FHIR files hold no Condition resources.")
    if reader.untrue:
        tally.skipped.append(Skipped("refuted or entered in error", reader.untrue, "conditions", []))
    return [
        Table.of_frame(name, name, reader.frame(name).lazy()) for name, rows in reader.rows.items() if rows
    ]


def _documents(file: File) -> Iterator[tuple[int, Any]]:
    """A file holds one document, or one on each line."""
    with file.on_disk().open("rb") as stream:
        first = next((line for line in stream if line.strip()), b"")
        is_lines = re.fullmatch(rb"(\xef\xbb\xbf)?\s*\{.*\}\s*", first) is not None
        stream.seek(0)
        for number, text in enumerate(stream if is_lines else [stream.read()], 1):
            try:
                if text.strip():
                    yield number, json.loads(text)
            except (ValueError, RecursionError) as error:
                line = number + getattr(error, "lineno", 1) - 1 if not is_lines else number
                raise UnreadableExtractError(f"Line {line} of {file.name} is not valid JSON.") from None


class _Reader:
    def __init__(self, unwanted: set[str]) -> None:
        self.rows: dict[str, list[list[Any]]] = {name: [] for name in _COLUMNS if name not in unwanted}
        self.untrue = 0
        self._ids: dict[str, str] = {}
        self._drugs: dict[str, Resource] = {}
        self._drug_rows: list[tuple[list[Any], str]] = []
        self._unplaced: dict[str, list[Any]] = {}
        self._diagnosed_at: dict[str, str] = {}

    def add(self, resource: Any, url: str | None = None) -> None:
        if isinstance(resource, list):
            for each in resource:
                self.add(each)
            return
        kind = resource.get("resourceType")
        own_id = resource.get("id") or _target(url)
        if url and own_id and _target(url) != own_id:
            self._ids[str(_target(url))] = str(own_id)
        if kind in ("Patient", "Encounter") and own_id:
            self._ids |= {f"|{each.get('value')}": str(own_id) for each in resource.get("identifier") or ()}
        if kind == "Bundle":
            for entry in resource.get("entry") or ():
                self.add(entry.get("resource") or {}, entry.get("fullUrl"))
        elif kind == "Medication":
            self._drugs[str(own_id)] = resource.get("code") or {}
        elif (table := _TABLES.get(kind)) in self.rows:
            if _is_untrue(resource):
                self.untrue += table == "conditions"
            else:
                self.rows[table] += self._rows(table, resource, str(own_id))

    def _rows(self, table: str, resource: Resource, own_id: str) -> list[list[Any]]:
        if table == "patients":
            return [
                [own_id, resource.get("gender"), resource.get("birthDate"), resource.get("deceasedDateTime")]
            ]
        patient = _referred(resource.get("subject") or resource.get("patient"))
        when = next((resource[name] for name in _DATES if resource.get(name)), None)
        date = when.get("start") if isinstance(when, dict) else when
        if table == "visits":
            for diagnosis in resource.get("diagnosis") or ():
                if isinstance(diagnosis.get("condition"), dict):
                    self._diagnosed_at[str(_referred(diagnosis["condition"]))] = own_id
            return [[own_id, patient, date]]
        if table == "measurements":
            parts = (part for part in (resource, *resource.get("component", ())) if "valueQuantity" in part)
            return [
                [patient, date, _coding(part["code"])[2], part["valueQuantity"].get("value")]
                for part in parts
            ]
        concept = resource.get("code") or resource.get("medicationCodeableConcept") or {}
        row = [
            patient,
            _referred(resource.get("encounter") or resource.get("context")),
            date,
            *_coding(concept),
        ]
        if drug := _referred(resource.get("medicationReference")):
            self._drug_rows.append((row, drug))
        if table == "conditions" and row[1] is None:
            self._unplaced[own_id] = row
        return [row]

    def frame(self, name: str) -> pl.DataFrame:
        """A table, once the references that point forwards can be followed."""
        while self._drug_rows:
            row, drug = self._drug_rows.pop()
            row[3:] = _coding(self._drugs.get(self._ids.get(drug, drug), {}))
        while self._diagnosed_at:
            condition, visit = self._diagnosed_at.popitem()
            if row := self._unplaced.get(self._ids.get(condition, condition), []):
                row[1] = visit
        if name == "conditions":
            # An onset may lie years before the encounter, and would date the whole visit.
            held = {visit: date for visit, _, date in self.rows["visits"] if date}
            for row in self.rows[name]:
                row[2] = held.get(self._ids.get(row[1], row[1]), row[2])
        texts = [[None if cell is None else str(cell) for cell in row] for row in self.rows[name]]
        frame = pl.DataFrame(texts, schema=dict.fromkeys(_COLUMNS[name], pl.String), orient="row")
        ids = pl.selectors.ends_with("_id").as_expr()
        return frame.with_columns((ids.replace(self._ids) if self._ids else ids).str.strip_prefix("|"))


def _is_untrue(resource: Resource) -> bool:
    status = resource.get("verificationStatus") or resource.get("status")
    stated = [each.get("code") for each in status.get("coding", ())] if isinstance(status, dict) else [status]
    return not _NOT_TRUE.isdisjoint(stated)


def _target(reference: str | None) -> str | None:
    """The id in `Patient/7`, `urn:uuid:7` or `https://host/fhir/Patient/7/_history/2`."""
    return re.split(r"[/:]", reference.partition("/_history")[0])[-1] if reference else None


def _referred(reference: Resource | None) -> str | None:
    """An id, or a bar and an identifier's value, as in `Patient?identifier=urn:mrn|7`."""
    text = (reference or {}).get("reference")
    if text and "?identifier=" not in text:
        return _target(text)
    value = re.split(r"[|=]|%7C", text)[-1] if text else (reference or {}).get("identifier", {}).get("value")
    return f"|{value}" if value else None


def _coding(concept: Resource) -> tuple[str | None, str | None, str | None]:
    """One code, with its system and name. The others say the same thing again."""
    coded = [
        (systems.system_called(each.get("system") or ""), each)
        for each in concept.get("coding") or ()
        if each.get("code")
    ]
    if not coded:
        return concept.get("text"), System.TEXT, concept.get("text")
    system, coding = min(
        coded, key=lambda each: _PREFERRED.index(each[0]) if each[0] in _PREFERRED else len(_PREFERRED)
    )
    return coding["code"], system or System.LOCAL, coding.get("display") or concept.get("text")
