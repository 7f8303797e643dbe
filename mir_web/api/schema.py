"""What the OpenAPI schema says of every endpoint."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.authentication import TokenScheme
from drf_spectacular.utils import Direction, OpenApiResponse

from mir_web.api.errors import ErrorSerializer


class HashedTokenScheme(TokenScheme):  # type: ignore[no-untyped-call]
    target_class = "mir_web.api.authentication.TokenAuthentication"
    priority = 0


class AutoSchema(openapi.AutoSchema):
    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        error = OpenApiResponse(ErrorSerializer, description="The request was refused.")
        refusal = self._get_response_for_code(error, "400", ["application/json"], direction)  # type: ignore[no-untyped-call]
        return super()._get_response_bodies(direction) | {"4XX": refusal}
