"""The `pubmed` source's cache, in the database."""

from collections.abc import Collection, Mapping

from django.utils import timezone

from literature.pubmed.sharing import Shelf
from mir_web.evidence.models import (
    CachedAnswer,
    CachedCalibration,
    CachedCitation,
    CachedProfile,
    CachedSearch,
)

MODELS: dict[Shelf, type[CachedAnswer]] = {
    Shelf.SEARCH: CachedSearch,
    Shelf.PROFILE: CachedProfile,
    Shelf.CITATION: CachedCitation,
    Shelf.CALIBRATION: CachedCalibration,
}
# Under SQLite's limit on the parameters of one statement.
KEYS_PER_QUERY = 900


class DatabaseCache:
    def load(self, shelf: Shelf, keys: Collection[str]) -> dict[str, bytes]:
        model = MODELS[shelf]
        fresh = model._default_manager.filter(fetched__gt=timezone.now() - model.refresh_age)
        wanted = list(keys)
        found: dict[str, bytes] = {}
        for start in range(0, len(wanted), KEYS_PER_QUERY):
            rows = fresh.filter(key__in=wanted[start : start + KEYS_PER_QUERY]).values_list("key", "value")
            found |= {key: bytes(value) for key, value in rows}
        return found

    def store(self, shelf: Shelf, values: Mapping[str, bytes]) -> None:
        model = MODELS[shelf]
        # In key order, so that two workers with overlapping citations cannot deadlock.
        rows = [model(key=key, value=values[key]) for key in sorted(values)]
        model._default_manager.bulk_create(
            rows, update_conflicts=True, unique_fields=["key"], update_fields=["value", "fetched"]
        )

    def drop_stale(self) -> None:
        for model in MODELS.values():
            stale = model._default_manager.filter(fetched__lte=timezone.now() - model.refresh_age)
            if stale.exists():
                stale.delete()
