"""Receiving an extract's files, and keeping them until they have been read."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadhandler import TemporaryFileUploadHandler

from miner.extracts.limits import GIB, MAX_UPLOAD_BYTES

if TYPE_CHECKING:
    from mir_web.cohorts.models import Cohort

# File systems allow 255 bytes.
MAX_NAME_BYTES = 200
TOO_LARGE = (
    f"An upload may hold {MAX_UPLOAD_BYTES // GIB} GB at most. Compress the files, or leave out columns."
)


class UploadHandler(TemporaryFileUploadHandler):
    """Streams files to disk. One that is too large, or a stranger's, is refused before it is read."""

    chunk_size = 1 << 20

    def handle_raw_input(self, *arguments: Any, **options: Any) -> None:
        _stream, _headers, content_length, *_ = arguments
        signed_in = self.request is not None and self.request.user.is_authenticated
        if content_length > (MAX_UPLOAD_BYTES if signed_in else settings.DATA_UPLOAD_MAX_MEMORY_SIZE):
            raise RequestDataTooBig(TOO_LARGE)


def name_of(file: File[Any]) -> str:
    """The name that readers go by. A long one loses its start, since its end tells the format."""
    return Path(file.name or "extract").name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")


def _places(cohort: Cohort) -> list[str]:
    # A folder each, so that two files of one name both keep it.
    return [f"{cohort.upload_folder}/{index}/{name}" for index, name in enumerate(cohort.file_names)]


def save_files(cohort: Cohort, files: Sequence[File[Any]]) -> None:
    for place, file in zip(_places(cohort), files, strict=True):
        default_storage.save(place, file)
        file.close()


def uploaded_paths(cohort: Cohort) -> list[Path]:
    return [Path(default_storage.path(place)) for place in _places(cohort)]


def scratch_folder(cohort: Cohort) -> Path:
    """Where readers unpack, so that what a killed worker leaves is deleted with the files."""
    return Path(default_storage.path(cohort.upload_folder))
