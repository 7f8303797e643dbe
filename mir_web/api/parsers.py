"""JSON bodies, refused when they hold what no database can store."""

import re
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework import parsers
from rest_framework.exceptions import ParseError

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_storable(value: object) -> bool:
    """Whether a JSON value is free of null characters and lone surrogates."""
    if isinstance(value, dict):
        return all(map(is_storable, value.items()))
    if isinstance(value, list | tuple):
        return all(map(is_storable, value))
    return not (isinstance(value, str) and UNSTORABLE.search(value))


class JSONParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        length = (parser_context or {})["request"].META.get("CONTENT_LENGTH") or 0
        if int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise ParseError(f"A JSON body may hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes at most.")
        try:
            body = super().parse(stream, media_type, parser_context)
            storable = is_storable(body)
        except RecursionError:
            raise ParseError("The JSON body is nested too deeply.") from None
        if not storable:
            raise ParseError("The JSON body holds a null character or a lone surrogate.")
        return body
