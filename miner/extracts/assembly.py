"""Builds the cohort that a plan describes."""

from dataclasses import dataclass, replace

import numpy as np
import numpy.typing as npt
import polars as pl

from miner.cohort import Cohort
from miner.extracts import arrays, catalogue, cells, limits, notes
from miner.extracts.arrays import Indexes
from miner.extracts.catalogue import Catalogue
from miner.extracts.coding import Coder, Entries
from miner.extracts.errors import UnreadableExtractError
from miner.extracts.facts import FACTS, Interpreter, fill_from
from miner.extracts.mapping import Mapping
from miner.extracts.names import Role
from miner.extracts.notes import VocabularySource
from miner.extracts.people import People, gather_people
from miner.extracts.plan import Form, Part, Plan
from miner.extracts.report import Tally
from miner.extracts.scanning import MEASURED, Scan, described_columns, scan
from miner.transactions import Transactions
from ontology.items import Item, Kind, System

# Ids left blank this often were written only on each visit's first row.
_DITTO_SHARE = 0.25


@dataclass
class _Source:
    """A table of items as it was read. `facts` and `visits` have a row for each run of the scan."""

    part: Part
    scan: Scan
    facts: pl.DataFrame
    visits: Indexes


def assemble(plan: Plan, mapping: Mapping, vocabulary: VocabularySource, tally: Tally) -> Cohort:
    interpreter = Interpreter(plan, mapping, tally)
    visit_tables = [interpreter.facts(part, part.table.load(described_columns(part))) for part in plan.visits]
    sources = [_read_source(part, interpreter, visit_tables, tally) for part in plan.sources]
    visits = _number_visits(sources)
    found = Catalogue()
    is_kept = np.zeros(len(visits), bool)
    pairs = []
    for source in sources:
        days = source.facts["day"] if interpreter.calendar else source.facts["day"].clear(len(source.facts))
        entries = [
            notes.note_entries(each, found, vocabulary)
            if each.group.form is Form.NOTES
            else Coder(
                source.part, source.scan, each, source.visits, days, plan.dictionaries, mapping, found, tally
            ).entries()
            for each in source.scan.cells
        ]
        pairs += _place_entries(source, entries, is_kept, tally)
    measured = [_measured(source) for source in sources if source.part.measurements]
    events = [_events(source, found) for source in sources if Role.EVENT in source.part.roles]
    kept_notes = _notes(sources, len(visits)) if mapping.keep_notes else None
    del sources, source, entries, days

    people = gather_people(plan, interpreter, visits, is_kept, visit_tables, measured, tally)
    renumbering = np.cumsum(is_kept, dtype=np.int32) - 1
    rows = np.concatenate([rows for rows, _ in pairs] or [np.zeros(0, np.int32)])
    numbers = np.concatenate([numbers for _, numbers in pairs] or [np.zeros(0, np.int32)])
    del pairs
    rows = rows if is_kept.all() else renumbering[rows]
    for cases, number in events:
        added = people.add_last_visits(renumbering[cases[is_kept[cases]]])
        rows, numbers = np.append(rows, added), np.append(numbers, np.full(len(added), number, np.int32))
    if not len(rows):
        causes = "".join(f" {each.count:,} skipped: {each.reason}." for each in tally.skipped)
        raise UnreadableExtractError(f"{plan.sources[0].table.name} holds no items to mine.{causes}")
    items, numbers = _final_items(found, numbers, mapping, tally)
    transactions = Transactions.from_pairs(rows, numbers, len(people.visits), [item.key for item in items])
    limits.check_visit(int(transactions.lengths.max()))
    cohort = _cohort(transactions, items, people, interpreter)
    if kept_notes is not None:
        kept_notes = kept_notes.filter(is_kept)
        cohort = replace(cohort, notes=kept_notes.extend_constant(None, len(transactions) - len(kept_notes)))
    return cohort


def _read_source(
    part: Part, interpreter: Interpreter, visit_tables: list[pl.DataFrame], tally: Tally
) -> _Source:
    scanned = scan(part)
    facts = interpreter.facts(part, scanned.heads, scanned.first_rows)
    needed_later = [role for role in (Role.VERSION, Role.EVENT) if role in scanned.heads]
    scanned = replace(scanned, heads=scanned.heads.select(needed_later))
    if not part.row_is_visit:
        facts = _with_ditto_filled(part, scanned, facts, tally)
    if Role.EVENT in part.roles and Role.DATE not in part.roles:
        facts = facts.with_columns(day=pl.when(pl.col("end").is_not_null()).then(pl.lit(0, pl.Int32)))
    facts = fill_from(facts, visit_tables, "visit")
    if 0 < facts["patient"].null_count() < len(facts) and facts["visit"].count():
        own = (
            pl.when(pl.col("patient").drop_nulls().n_unique() == 1)
            .then(pl.col("patient").max())
            .over("visit")
        )
        facts = facts.with_columns(
            pl.col("patient").fill_null(pl.when(pl.col("visit").is_not_null()).then(own))
        )
    return _Source(part, scanned, facts, np.zeros(0, np.int32))


def _with_ditto_filled(part: Part, scanned: Scan, facts: pl.DataFrame, tally: Tally) -> pl.DataFrame:
    """Rows with nothing but an item belong to the row above, where a table is written so throughout."""
    is_bare = _is_blank(facts)
    if not is_bare.any() or is_bare[0]:
        return facts
    bare_entries = is_bare[scanned.run_of_row[scanned.cells[0].rows]]
    if bare_entries.sum() < max(2, _DITTO_SHARE * len(bare_entries)):
        return facts
    tally.remark(f"In {part.table.name}, rows with no id were taken to continue the row above.")
    return facts[np.maximum.accumulate(np.where(is_bare, 0, np.arange(len(facts))))]


def _is_blank(facts: pl.DataFrame) -> npt.NDArray[np.bool_]:
    if not all(column.has_nulls() for column in facts):
        return np.zeros(len(facts), bool)
    return facts.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()


def _number_visits(sources: list[_Source]) -> pl.DataFrame:
    """Rows are one visit when they share its id, or a patient and a day, or (if long) just a patient."""
    frames = []
    start = 0
    for source in sources:
        stands_alone = pl.col("patient").is_null() | (pl.col("day").is_null() & source.part.row_is_visit)
        # Far from any day, so that a row which stands alone meets no other.
        own_slot = pl.int_range(pl.len()) + start + (1 << 32)
        slot = pl.when(pl.col("visit").is_null()).then(pl.when(stands_alone).then(own_slot).otherwise("day"))
        frames.append(source.facts.select(*FACTS, slot=slot))
        start += len(source.facts)
    facts = pl.concat(frames)
    keys = [name for name in ("patient", "visit", "slot") if facts[name].count()]
    numbers, firsts = arrays.number_rows(facts.select(keys))
    for source, part in zip(
        sources, np.split(numbers, np.cumsum([len(frame) for frame in frames])), strict=False
    ):
        source.visits = part
    facts = facts.drop("slot")
    if len(firsts) == len(facts):
        return facts
    return pl.DataFrame(
        arrays.extreme(column, numbers, len(firsts), np.fmin)
        if column.name == "day"
        else arrays.first_known(column, numbers, len(firsts), firsts)
        for column in facts
    )


def _place_entries(
    source: _Source, entries: list[Entries], is_kept: npt.NDArray[np.bool_], tally: Tally
) -> list[tuple[Indexes, Indexes]]:
    """Each entry's visit and item. Marks the visits that count, and tallies the rows that gave nothing."""
    part, runs = source.part, source.scan.run_of_row
    has_item, is_filled = np.zeros(len(runs), bool), np.zeros(len(runs), bool)
    for each in entries:
        has_item[each.rows] = True
        is_filled[each.filled] = True
    is_described = ~_is_blank(source.facts)[runs]
    tally.rows += int((has_item | is_filled | is_described).sum())
    has_ids = (source.facts["patient"].is_not_null() | source.facts["visit"].is_not_null()).to_numpy()
    if part.row_is_visit:
        counts = has_item | is_filled | is_described
        if Role.PATIENT not in part.roles and [group.form for group in part.items] == [Form.NOTES]:
            repeated = notes.copies(source.scan.cells[0])
            counts[repeated] = False
            tally.skip("copy of an earlier note", part.table, repeated)
            tally.skip("no note", part.table, np.flatnonzero(counts & ~is_filled))
            counts &= is_filled
    else:
        counts = has_item & has_ids[runs]
        tally.skip("no patient or visit id", part.table, np.flatnonzero(has_item & ~counts))
        without_code = np.flatnonzero(is_described & ~has_item & ~is_filled)
        tally.skip("no code", part.table, without_code)
        tally.missing += len(without_code)
    visit_of_row = source.visits[runs]
    is_kept[visit_of_row if counts.all() else visit_of_row[counts]] = True
    if not (has_item & ~counts).any():
        return [(visit_of_row[each.rows], each.items) for each in entries]
    return [(visit_of_row[each.rows[counts[each.rows]]], each.items[counts[each.rows]]) for each in entries]


def _measured(source: _Source) -> pl.DataFrame:
    return source.facts.select(pl.selectors.starts_with(MEASURED)).with_columns(visit_number=source.visits)


def _events(source: _Source, found: Catalogue) -> tuple[Indexes, int]:
    """The visits whose patients had the outcome, and the outcome as an item."""
    had = cells.are_yes(source.scan.heads[Role.EVENT]).to_numpy()
    return np.unique(source.visits[had]), found.add(
        Kind.CONDITION, System.TEXT, source.part.roles[Role.EVENT]
    )


def _notes(sources: list[_Source], size: int) -> pl.Series | None:
    written = [
        pl.DataFrame(
            {
                "visit": source.visits[source.scan.run_of_row[each.rows]],
                "text": each.texts.gather(each.values),
            }
        )
        for source in sources
        for each in source.scan.cells
        if each.group.form is Form.NOTES
    ]
    if not written:
        return None
    joined = pl.concat(written).group_by("visit").agg(pl.col("text").str.join("\n\n"))
    return pl.Series("notes", dtype=pl.String).clear(size).scatter(joined["visit"], joined["text"])


def _final_items(
    found: Catalogue, numbers: Indexes, mapping: Mapping, tally: Tally
) -> tuple[tuple[Item, ...], Indexes]:
    counts = arrays.occurrences(numbers, len(found))
    items = found.items() if mapping.keep_systems else catalogue.in_one_revision(found.items(), counts, tally)
    final, renumbering = catalogue.keyed(items, counts)
    return final, renumbering[numbers]


def _cohort(
    transactions: Transactions, items: tuple[Item, ...], people: People, interpreter: Interpreter
) -> Cohort:
    return Cohort(
        transactions=transactions,
        items=items,
        visits=people.visits,
        patients=people.patients,
        sexes=tuple(interpreter.sexes),
        calendar=interpreter.calendar,
        measurements=people.measurements,
        patient_ids=people.patient_ids,
        visit_ids=people.visit_ids,
    )
