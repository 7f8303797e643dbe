"""Counts the visits of itemsets by stratum, and their patients."""

from typing import NamedTuple

import numpy as np

from miner.covers import Index, Node, close_node, cover, node_room, node_shares, open_node, rows_of
from miner.data_check.strata import Strata
from miner.kernels import (
    Bools,
    Indexes,
    Ints,
    Longs,
    Span,
    in_threads,
    kernel,
    lowest_bit,
    popcount,
    running_starts,
    signed,
)

CELLS_PER_CALL = 1 << 24


class Tallies(NamedTuple):
    """Set `i` has `cells[starts[i]:starts[i + 1]]`: rows of a stratum and its visits there, if it has any.

    `patients` counts the distinct patients, and `squares` sums the square of each one's counted visits.
    """

    starts: Longs
    cells: Ints
    patients: Longs
    squares: Longs


class _Visits(NamedTuple):
    stratum: Ints
    patient: Indexes
    surplus: int


class _Room(NamedTuple):
    """The node's visits, the words of a cover that are not 0, and each patient's latest set."""

    visits: _Visits
    words: Indexes
    seen: Longs


def tally_sets(index: Index, strata: Strata, sets: Indexes, by_patient: Bools, threads: int) -> Tallies:
    """Tallies distinct, sorted `sets`. Patients are counted only where `by_patient` asks."""
    sizes, patients, squares = (np.zeros(len(sets), np.int64) for _ in range(3))
    visits = _Visits(strata.stratum, strata.patient, len(strata.groups))
    tallest = np.diff(index.starts).max()
    people = int(strata.patient.max(initial=0)) + 1
    blocks = [np.empty((0, 2), np.int32)]
    skip = int(len(sets) > 0 and sets[0, 0] == 0)
    if skip:  # the empty set is in every visit, and in no node
        blocks.append(np.column_stack([np.arange(visits.surplus), strata.sizes]).astype(np.int32))
        sizes[0] = visits.surplus

    def tally(share: Span) -> list[Ints]:
        first, last = share[0] + skip, share[1] + skip
        own = _Visits(np.empty(tallest, np.int32), np.empty(tallest, np.uint32), visits.surplus)
        room = _Room(own, np.empty(tallest // 64 + 2, np.uint32), np.zeros(people, np.int64))
        done = []
        while first < last:
            cells = np.empty((CELLS_PER_CALL + visits.surplus + 1, 2), np.int32)
            found = Tallies(sizes, cells, patients, squares)
            first, used = _tally(index, visits, sets[:last], by_patient, first, node_room(index), room, found)
            cells.resize((used, 2), refcheck=False)
            done.append(cells)
        return done

    for done in in_threads(tally, node_shares(index, sets[skip:], threads), threads):
        blocks += done
    return Tallies(running_starts(sizes), np.concatenate(blocks), patients, squares)


@kernel
def _tally(
    index: Index,
    visits: _Visits,
    sets: Indexes,
    by_patient: Bools,
    first: int,
    node: Node,
    room: _Room,
    found: Tallies,
) -> tuple[int, int]:
    """Leaves each set's number of cells in `found.starts`. Returns the first set not done, and the cells."""
    used = signed(0)
    while first < len(sets):
        end, words = open_node(index, sets, first, node)
        rows = rows_of(index, sets[first, 0])
        for position, row in enumerate(rows):
            room.visits.stratum[position] = visits.stratum[row]
        own = _Visits(room.visits.stratum[: len(rows)], room.visits.patient, visits.surplus)
        if len(visits.patient):
            for position, row in enumerate(rows):
                room.visits.patient[position] = visits.patient[row]
        for current in range(first, end):
            if used + visits.surplus >= len(found.cells):
                return current, used
            bits = cover(sets[current], node, words)
            busy = room.words[: _busy_words(bits, room.words)]
            found.starts[current] = _by_stratum(bits, busy, own, found.cells[used:])
            if by_patient[current] and len(visits.patient):
                found.patients[current], found.squares[current] = _by_patient(bits, busy, room, current + 1)
            elif by_patient[current]:
                for cell in range(used, used + found.starts[current]):
                    found.patients[current] += found.cells[cell, 1]
                found.squares[current] = found.patients[current]
            used += found.starts[current]
        close_node(sets, first, end, node)
        first = end
    return first, used


@kernel
def _busy_words(bits: Longs, busy: Indexes) -> int:
    size = 0
    for word, value in enumerate(bits):
        busy[np.uint64(size)] = word
        size += value != 0
    return size


@kernel
def _by_stratum(bits: Longs, busy: Indexes, visits: _Visits, cells: Ints) -> int:
    """Visits lie in order of stratum, so each stratum is one run of bits, and a word is often inside one."""
    strata, last = visits.stratum, len(visits.stratum) - 1
    cell, current, count = -1, -1, 0
    for word in busy:
        rest, start = bits[word], signed(word) << 6
        whole = strata[np.uint64(start)] == strata[np.uint64(min(start + 63, last))]
        while rest:
            stratum = strata[np.uint64(start + lowest_bit(rest))]
            cell += stratum != current
            count = count * (stratum == current) + (popcount(rest) if whole else 1)
            current = stratum
            cells[np.uint64(cell), 0], cells[np.uint64(cell), 1] = stratum, count
            rest = 0 if whole else rest & (rest - 1)
    return cell + (current != visits.surplus)


@kernel
def _by_patient(bits: Longs, busy: Indexes, room: _Room, stamp: int) -> tuple[int, int]:
    """`room.seen` has the stamp of a patient's latest set in its high half, and their visits below."""
    patients = squares = 0
    for word in busy:
        rest = bits[word]
        while rest:
            position = np.uint64((word << 6) + lowest_bit(rest))
            rest &= rest - 1
            patient = room.visits.patient[position]
            earlier = max(room.seen[patient] - (stamp << 32), 0)
            room.seen[patient] = (stamp << 32) + earlier + 1
            patients += earlier == 0
            squares += (2 * earlier + 1) * (room.visits.stratum[position] != room.visits.surplus)
    return patients, squares
