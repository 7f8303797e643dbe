"""The one shape of every error: `{"code": ..., "detail": ..., "fields": {...}}`."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_exceptions
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from ontology.errors import MirError

GENERAL = "non_field_errors"


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="The kind of error, for programs.")
    detail = serializers.CharField(help_text="What went wrong, for people.")

    def get_fields(self) -> dict[str, Any]:
        # Declared here, because `fields` is taken as an attribute of serializers.
        by_field = serializers.DictField(
            child=serializers.ListField(child=serializers.CharField()),
            help_text="The messages about each field at fault.",
        )
        return super().get_fields() | {"fields": by_field}


def _messages(detail: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _messages(inner, path if name == GENERAL else f"{path}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _messages(inner, path)
    else:
        yield path, str(detail)


def _as_api_exception(error: Exception) -> Exception:
    match error:
        case MirError():
            field = getattr(error, "field", None)
            return exceptions.ValidationError({field or GENERAL: str(error)})
        case django_exceptions.ValidationError():
            return exceptions.ValidationError(serializers.as_serializer_error(error))
        case django_exceptions.RequestDataTooBig() | django_exceptions.TooManyFieldsSent():
            return exceptions.ParseError(str(error))
        case django_exceptions.TooManyFilesSent():
            return exceptions.ParseError("There are too many files. Send them as one zip.")
        case django_exceptions.PermissionDenied():
            return exceptions.PermissionDenied(str(error) or None)
        case Http404():
            # One wording, so that what is withheld looks like what does not exist.
            return exceptions.NotFound()
    return error


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    error = _as_api_exception(error)
    response = views.exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return None
    messages = list(_messages(error.detail))
    fields: dict[str, list[str]] = {}
    for name, message in messages:
        if name:
            fields.setdefault(name, []).append(message)
    detail = " ".join(f"{name}: {message}" if name else message for name, message in messages)
    response.data = {"code": error.default_code, "detail": detail, "fields": fields}
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """The site's `handler500`: a page for people, and the usual shape for programs."""
    if not request.path.startswith("/api/v1/"):
        return defaults.server_error(request)
    detail = "MIR failed on this request. The server's log says where."
    return JsonResponse({"code": "server_error", "detail": detail, "fields": {}}, status=500)
