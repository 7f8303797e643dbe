"""What the compiled kernels share: their decorator, a few machine instructions, and threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from miner.errors import InvalidOptionError

Bools: TypeAlias = npt.NDArray[np.bool_]
Ints: TypeAlias = npt.NDArray[np.int32]
Longs: TypeAlias = npt.NDArray[np.int64]
Floats: TypeAlias = npt.NDArray[np.float64]
# Numba checks a signed index for wrapping around, so hot look-ups use unsigned ones.
Indexes: TypeAlias = npt.NDArray[np.uint32]
Span: TypeAlias = tuple[int, int]

# What a kernel returns when a buffer that it was handed is too small.
NO_ROOM = -1
# Arrays that `copy_row` reads or writes need this many spare cells at their end.
BLOCK = 16
# Each thread has buffers of its own, and past this many the memory bus is the limit.
MAX_DEFAULT_THREADS = 8

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")


def kernel(function: Function) -> Function:
    """Compiles `function` without Numba's allocator, so it works only in buffers that it is handed.

    That keeps memory under the caller's limits, and spares the threads atomic reference counts.
    """
    options: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """For a helper that returns a slice, which a kernel cannot do."""
    return cast(Function, numba.njit(inline="always")(function))


def _popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _lowest_bit(_context: Any, word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return word(word), emit


def _address(context: Any, builder: Any, kind: Any, array_and_index: Any, target: Any) -> Any:
    array, index = array_and_index
    cell = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(cell, target.as_pointer())


def _copy_block(_context: Any, source: Any, place: Any, target: Any, cell: Any) -> Any:
    """Copies `BLOCK` 32-bit cells at once, and gives the position of the first 0, or `BLOCK`."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(cgutils.int32_t, BLOCK)
        block = builder.load(_address(context, builder, source, arguments[:2], lanes), align=4)
        builder.store(block, _address(context, builder, target, arguments[2:], lanes), align=4)
        zeros = builder.bitcast(builder.icmp_unsigned("==", block, lanes(None)), ir.IntType(BLOCK))
        return builder.zext(builder.cttz(zeros, cgutils.false_bit), ir.IntType(64))

    return numba.int64(source, numba.int64, target, numba.int64), emit


def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        cell = _address(context, builder, array, arguments, cgutils.int8_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading_soon = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        builder.call(call, [cell, *for_reading_soon])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), emit


popcount = cast(Callable[[Any], int], intrinsic(_popcount))
lowest_bit = cast(Callable[[Any], int], intrinsic(_lowest_bit))
copy_block = cast(Callable[[Indexes, int, Indexes, int], int], intrinsic(_copy_block))
prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
# Numba compiles a callee anew for each width of integer and for each literal. These casts prevent that.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint32)


@kernel
def intersect(vectors: Longs, left: int, right: int, target: int, words: int) -> int:
    """ANDs the bit vectors that start at `left` and `right` into `target`, and counts the bits."""
    count = 0
    for word in range(words):
        both = vectors[np.uint64(left + word)] & vectors[np.uint64(right + word)]
        vectors[np.uint64(target + word)] = both
        count += popcount(both)
    return count


@kernel
def copy_row(source: Indexes, place: int, target: Indexes, cell: int) -> int:
    """Copies up to and with the next 0, and returns the next free cell. A short row takes no branch."""
    copied = BLOCK
    while copied == BLOCK:
        copied = copy_block(source, place, target, cell)
        place, cell = place + copied, cell + copied
    return cell + 1


@kernel
def store(row: Longs, values: tuple[int, ...]) -> None:
    """`row[:] = values`, which needs the allocator when it is written that way."""
    for column, value in enumerate(values):
        row[column] = value


def thread_count(threads: int | None) -> int:
    if threads is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MAX_DEFAULT_THREADS)
    if threads < 1:
        raise InvalidOptionError(f"threads is at least 1, not {threads}.", "threads")
    return threads


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task], threads: int) -> list[Result]:
    """`work` of each task, in order. After an error, the tasks that have not begun never do."""
    tasks = list(tasks)
    if threads == 1 or len(tasks) < 2:
        return [work(task) for task in tasks]
    failures: list[BaseException] = []

    def unless_failed(task: Task) -> Result:
        if failures:
            raise failures[0]
        try:
            return work(task)
        except BaseException as failure:
            failures.append(failure)
            raise

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(unless_failed, tasks))


def spans(start: int, stop: int, size: int) -> list[Span]:
    """Consecutive ranges of at most `size`."""
    return list(pairwise([*range(start, stop, size), stop]))


def even_spans(loads: npt.NDArray[Any], parts: int) -> list[Span]:
    """At most `parts` consecutive ranges that cover `loads`, each with about the same share of it."""
    totals = np.cumsum(loads)
    if not len(totals):
        return []
    cuts = np.searchsorted(totals, np.arange(1, parts) * (totals[-1] / parts), side="right")
    return list(pairwise(sorted({0, *cuts.tolist(), len(totals)})))


def running_starts(sizes: npt.NDArray[Any]) -> Longs:
    """Where each of a run of blocks starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
