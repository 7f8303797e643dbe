"""How far two judges of the same rules agree."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

# The classes of Table 9 in Fodeh (2006). "Unsure" and "undetermined" decline to choose among them.
CLASSES = ("obvious", "probable", "spurious")


@dataclass(frozen=True)
class Confusion:
    """`counts[i][j]` is how often the first judge said class `i` and the second class `j`."""

    counts: tuple[tuple[int, ...], ...]
    left_out: int
    """The pairs in which either judge declined."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        seen = Counter(pairs)
        counts = tuple(tuple(seen[first, second] for second in CLASSES) for first in CLASSES)
        return cls(counts, left_out=seen.total() - sum(map(sum, counts)))

    @property
    def compared(self) -> int:
        return sum(map(sum, self.counts))

    @property
    def agreed(self) -> int:
        return sum(row[index] for index, row in enumerate(self.counts))

    @property
    def accuracy(self) -> float | None:
        return self.agreed / self.compared if self.compared else None

    @property
    def obvious_accuracy(self) -> float | None:
        """Accuracy on obvious against unexpected, the thesis's other figure."""
        agreed = self.counts[0][0] + sum(sum(row[1:]) for row in self.counts[1:])
        return agreed / self.compared if self.compared else None

    @property
    def kappa(self) -> float | None:
        """Cohen (1960). Undefined when both judges gave one and the same answer throughout."""
        columns = zip(*self.counts, strict=True)
        by_chance = sum(sum(row) * sum(column) for row, column in zip(self.counts, columns, strict=True))
        room = self.compared**2 - by_chance
        return (self.compared * self.agreed - by_chance) / room if room else None

    @property
    def rows(self) -> list[tuple[str, tuple[int, ...]]]:
        return list(zip(CLASSES, self.counts, strict=True))
