"""The largest extract that MIR reads. Each limit is well above real use."""

from miner.extracts.errors import ExtractTooLargeError

GIB = 1 << 30

# The files as given, and what they unpack to.
MAX_UPLOAD_BYTES = 8 * GIB
MAX_UNPACKED_BYTES = 64 * GIB
# Medical tables pack 5 to 50 times; a file made to exhaust the disk packs about 1,000 times.
MAX_PACKING_RATIO = 300
# Below this size any ratio is harmless.
HARMLESS_UNPACKED_BYTES = 64 << 20
# A workbook is read whole into memory.
MAX_WORKBOOK_BYTES = 2 * GIB
MAX_SHEET_CELLS = 100_000_000
# Rows are numbered in 32 bits.
MAX_ROWS = 1_000_000_000
# A FHIR export may have one Bundle per patient.
MAX_FILES = 200_000
# A spreadsheet's own limit.
MAX_COLUMNS = 16_384
MAX_ITEMS_PER_VISIT = 10_000


def check_size(name: str, *, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise ExtractTooLargeError(f"{name} has over {MAX_ROWS:,} rows.")
    if columns > MAX_COLUMNS:
        raise ExtractTooLargeError(f"{name} has over {MAX_COLUMNS:,} columns.")


def check_visit(items: int) -> None:
    if items > MAX_ITEMS_PER_VISIT:
        raise ExtractTooLargeError(
            f"One visit holds {items:,} items, and the limit is {MAX_ITEMS_PER_VISIT:,}. "
            "Check how the rows are split into visits."
        )
