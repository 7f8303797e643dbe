"""`MIR_HOME`, the one folder under which MIR keeps everything."""

import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from ontology.errors import MirError

if TYPE_CHECKING:
    from ontology.vocabulary import Vocabulary

OWNER_ONLY = 0o700


class UnusableHomeError(MirError):
    pass


def home() -> Path:
    """The folder, made on first use and readable by its owner alone."""
    path = Path(os.environ.get("MIR_HOME") or user_data_path("mir")).expanduser().absolute()
    try:
        path.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
        if path.stat().st_mode & 0o077:
            path.chmod(OWNER_ONLY)
    except OSError as error:
        raise UnusableHomeError(f"MIR_HOME cannot be {path}: {error.strerror}.") from error
    return path


def folder(name: str) -> Path:
    path = home() / name
    path.mkdir(OWNER_ONLY, exist_ok=True)
    return path


def vocabulary_folder() -> Path:
    return folder("vocabulary")


def library_folder() -> Path:
    return folder("library")


def current_vocabulary() -> "Vocabulary":
    from ontology.vocabulary import open_vocabulary

    return open_vocabulary(vocabulary_folder())


def secret_key() -> str:
    """`MIR_SECRET_KEY`, or else a key made once for this installation."""
    if key := os.environ.get("MIR_SECRET_KEY"):
        return key
    from filelock import FileLock

    path = home() / "secret-key"
    with FileLock(folder("locks") / "secret-key"):
        if not path.exists() or not path.stat().st_size:
            path.touch(0o600)
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()
