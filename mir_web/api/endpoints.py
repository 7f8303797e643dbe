"""What the apps' endpoints are built from."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response

# An id in an address, short enough for any database's integers.
KEY = "[0-9]{1,18}"

Plain = serializers.Serializer[Any]


def valid(shape: type[Plain], data: Any) -> Any:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


class Endpoint(GenericAPIView[Any]):
    filter_backends = []

    def page(self, rows: QuerySet[Any]) -> list[Any]:
        return list(self.paginate_queryset(rows) or [])

    def listing(self, rows: list[Any]) -> Response:
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)
