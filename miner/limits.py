"""How large a search may grow. Past a limit it is refused whole, never cut short."""

import threading

from miner.errors import SearchTooLargeError

# Each of these keeps its step within about 2 GB.
MAX_ITEMSETS = 40_000_000
MAX_RULES = 10_000_000
MAX_CELLS = 250_000_000  # items, summed over the itemsets or rules that are spelled out
# Positions in the graph are 32 bits wide.
MAX_ENTRIES = 2**31 - 1


def too_many_itemsets(min_count: int) -> SearchTooLargeError:
    return SearchTooLargeError(
        f"A count of {min_count:,} admits more itemsets than MIR holds in memory. "
        "Raise --min-count or --min-support, or set a lower --max-length."
    )


def too_many_rules() -> SearchTooLargeError:
    return SearchTooLargeError(
        "These thresholds admit more rules than MIR holds in memory. "
        "Raise --min-count or --min-confidence, or set a lower --max-length."
    )


class Budget:
    """An allowance that several threads draw on."""

    def __init__(self, allowance: int, refusal: SearchTooLargeError) -> None:
        self.left = allowance
        self.refusal = refusal
        self._lock = threading.Lock()

    def spend(self, amount: int) -> None:
        with self._lock:
            self.left -= amount
        if self.left < 0:
            raise self.refusal

    def enlarge(self, size: int) -> int:
        """The next size to try for a buffer that was too small, if the allowance has more."""
        if size >= self.left:
            raise self.refusal
        return min(4 * size, self.left)
