"""The text encodings in which users' files arrive."""

import codecs

import chardet

# What spreadsheets, editors and databases write.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
)


def encoding_of(content: bytes) -> str | None:
    """None when it is not text."""
    found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    return codecs.lookup(found).name if found else None


def text_of(content: bytes) -> str | None:
    encoding = encoding_of(content)
    return content.decode(encoding, errors="replace") if encoding else None
