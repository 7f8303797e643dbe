"""The keyed hashes that stand for an extract's patient and visit ids."""

import hashlib
import struct
from collections.abc import Iterable

from django.utils.crypto import salted_hmac

from mir_web.cohorts.models import Cohort


def pseudonyms(cohort: Cohort, ids: Iterable[str | None]) -> list[int | None]:
    """Keyed BLAKE2 of each id, in 64 bits.

    The key comes from the site's secret, which is not in the database, so ids cannot be found by trying all.
    """
    key = salted_hmac("mir.pseudonyms", cohort.salt, algorithm="sha256").digest()
    keyed = hashlib.blake2s(key=key, digest_size=8).copy
    unpack = struct.Struct("<q").unpack

    def hashed(text: str) -> int:
        state = keyed()
        state.update(text.encode())
        number: int = unpack(state.digest())[0]
        return number

    return [None if text is None else hashed(text) for text in ids]
