"""Who may open which URL. Each module here has a list `RULES`, and `test_access.py` walks them all."""

from collections.abc import Callable
from dataclasses import dataclass

OWNER = frozenset({"owner"})
RESEARCHERS = OWNER | {"researcher"}
READERS = RESEARCHERS | {"reviewer"}
SIGNED_IN = READERS | {"outsider"}
PUBLIC = SIGNED_IN | {"anonymous"}


@dataclass(frozen=True)
class Rule:
    """One request, and the visitors for whom it succeeds.

    `args`, `query` and `data` are functions of the `World`. They may change the database, since each request
    is rolled back. `status` is what success looks like, where that is not a 2xx or a redirect.
    """

    name: str
    allowed: frozenset
    method: str = "get"
    args: Callable = lambda world: []
    query: Callable = lambda world: {}
    data: Callable = lambda world: {}
    status: int | None = None
