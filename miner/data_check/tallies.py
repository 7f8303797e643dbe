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
)

CELLS_PER_CALL = 1 << 22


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
    """The open node's visits, where each stratum ends among them, and the latest set seen with each patient."""

    visits: _Visits
    ends: Longs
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
        room = _Room(own, np.empty(visits.surplus + 1, np.int64), np.zeros(people, np.int64))
        found = Tallies(sizes, np.empty((CELLS_PER_CALL + visits.surplus, 2), np.int32), patients, squares)
        done = []
        while first < last:
            first, used = _tally(index, visits, sets[:last], by_patient, first, node_room(index), room, found)
            done.append(found.cells[:used].copy())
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
    used = np.int64(0)
    while first < len(sets):
        end, words = open_node(index, sets, first, node)
        rows = rows_of(index, sets[first, 0])
        for position, row in enumerate(rows):
            room.visits.stratum[position] = visits.stratum[row]
            room.ends[visits.stratum[row]] = position + 1
        if len(visits.patient):
            for position, row in enumerate(rows):
                room.visits.patient[position] = visits.patient[row]
        for current in range(first, end):
            if used + visits.surplus > len(found.cells):
                return current, used
            bits = cover(sets[current], node, words)
            found.starts[current] = _by_stratum(bits, room, found.cells[used:])
            if by_patient[current] and len(visits.patient):
                found.patients[current], found.squares[current] = _by_patient(bits, room, current + 1)
            elif by_patient[current]:
                for cell in range(used, used + found.starts[current]):
                    found.patients[current] += found.cells[cell, 1]
                found.squares[current] = found.patients[current]
            used += found.starts[current]
        close_node(sets, first, end, node)
        first = end
    return first, used


@kernel
def _by_stratum(bits: Longs, room: _Room, cells: Ints) -> int:
    """Visits lie in order of stratum, so each stratum is one run of bits."""
    size, word, position = 0, 0, 0
    while word < len(bits):
        rest = bits[word] & (-1 << (position & 63))
        while rest == 0:
            word += 1
            if word == len(bits):
                return size
            rest = bits[word]
        stratum = room.visits.stratum[(word << 6) + lowest_bit(rest)]
        if stratum == room.visits.surplus:
            break
        position = room.ends[stratum]
        count = popcount(rest)
        last = (position - 1) >> 6
        for later in range(word + 1, last + 1):
            count += popcount(bits[np.uint64(later)])
        cells[size, 0], cells[size, 1] = stratum, count - popcount(bits[last] & (-2 << ((position - 1) & 63)))
        size += 1
        word = position >> 6
    return size


@kernel
def _by_patient(bits: Longs, room: _Room, stamp: int) -> tuple[int, int]:
    """`room.seen` keeps the stamp of a patient's latest set in its high half, and their visits in the low."""
    patients = squares = 0
    for word, rest in enumerate(bits):
        while rest:
            position = np.uint64((word << 6) + lowest_bit(rest))
            rest &= rest - 1
            patient = room.visits.patient[position]
            earlier = max(room.seen[patient] - (stamp << 32), 0)
            room.seen[patient] = (stamp << 32) + earlier + 1
            patients += earlier == 0
            squares += (2 * earlier + 1) * (room.visits.stratum[position] != room.visits.surplus)
    return patients, squares
