"""Pages of results, each with a link to the next."""

from typing import Any

from django.core import signing
from django.db.models import F, OrderBy, Q, QuerySet
from rest_framework import pagination, serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

MAX_PAGE_SIZE = 1000


class PageSerializer(serializers.Serializer[Any]):
    cursor = serializers.CharField(required=False)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=100)


class CursorPagination(pagination.BasePagination):
    """Keyset pagination in the queryset's own order, with nulls last and the key to break ties.

    The stock class keys on one field and counts through ties, of which rules have thousands. It also
    spells out that field's value, which may be a withheld count. This cursor holds the last row's key alone.
    """

    key = "id"

    def paginate_queryset(self, queryset: Any, request: Request, view: APIView | None = None) -> list[Any]:
        page = PageSerializer(data=request.query_params)
        page.is_valid(raise_exception=True)
        size = page.validated_data["page_size"]
        self.url = request.build_absolute_uri()
        self.signer = signing.Signer(salt=request.path)
        order = self._order(queryset)
        queryset = queryset.order_by(*(_sorter(queryset, name, falling) for name, falling in order.items()))
        if cursor := page.validated_data.get("cursor"):
            queryset = queryset.filter(_after(queryset, order, self._position(queryset, order, cursor)))
        rows = list(queryset[: size + 1])
        self.last = getattr(rows[size - 1], self.key) if rows[size:] else None
        return rows[:size]

    def _order(self, queryset: QuerySet[Any]) -> dict[str, bool]:
        """Each field to sort by, and whether it descends."""
        terms: list[Any] = list(queryset.query.order_by)
        pairs = (
            (term.lstrip("-"), term.startswith("-"))
            if isinstance(term, str)
            else (term.expression.name, term.descending)
            for term in terms
        )
        order = {self.key if name == "pk" else name: falling for name, falling in pairs}
        order.setdefault(self.key, False)
        return order

    def _position(self, queryset: QuerySet[Any], order: dict[str, bool], cursor: str) -> dict[str, Any]:
        try:
            position = {self.key: int(self.signer.unsign(cursor))}
        except signing.BadSignature:
            raise ValidationError({"cursor": "This is not a cursor of this list."}) from None
        if len(order) == 1:
            return position
        # The row may have left the list since, as a pending rule does once it is judged.
        unfiltered = queryset.all()
        unfiltered.query.clear_where()
        if row := unfiltered.filter(**position).values(*order).first():
            return dict(row)
        raise ValidationError({"cursor": "The list has changed. Start again from its first page."})

    def get_paginated_response(self, data: Any) -> Response:
        cursor = None if self.last is None else self.signer.sign(str(self.last))
        return Response({"next": cursor and replace_query_param(self.url, "cursor", cursor), "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": {"type": "string", "nullable": True}, "results": schema},
        }

    def get_schema_operation_parameters(self, view: APIView) -> list[dict[str, Any]]:
        size = {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE}
        return [
            {"name": "cursor", "in": "query", "description": "From `next`.", "schema": {"type": "string"}},
            {"name": "page_size", "in": "query", "description": "100 by default.", "schema": size},
        ]


def _may_be_null(queryset: QuerySet[Any], name: str) -> bool:
    return all(field.null for field in queryset.model._meta.concrete_fields if field.name == name)


def _sorter(queryset: QuerySet[Any], name: str, falling: bool) -> OrderBy:
    # Asking for nulls last where there are none would stop the database from using its index.
    return OrderBy(F(name), descending=falling, nulls_last=_may_be_null(queryset, name) or None)


def _after(queryset: QuerySet[Any], order: dict[str, bool], position: dict[str, Any]) -> Q:
    """The rows that sort after `position`."""
    after, level = Q(), Q()
    for name, falling in order.items():
        null = Q((f"{name}__isnull", True))
        if position[name] is None:
            level &= null
            continue
        beyond = Q((f"{name}__{'lt' if falling else 'gt'}", position[name]))
        after |= level & (beyond | null if _may_be_null(queryset, name) else beyond)
        level &= Q((name, position[name]))
    return after
