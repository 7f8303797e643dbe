"""Settings of Django REST framework and drf-spectacular. The site's settings import them."""

import os
from typing import Any

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "mir_web.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": [
        "mir_web.api.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "mir_web.api.pagination.CursorPagination",
    "DEFAULT_THROTTLE_CLASSES": ["mir_web.api.throttling.AccountThrottle"],
    # A hundred a second: room for a decision-support service, and a stop to a runaway loop.
    "DEFAULT_THROTTLE_RATES": {"account": os.environ.get("MIR_API_RATE", "6000/minute")},
    "DEFAULT_SCHEMA_CLASS": "mir_web.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "mir_web.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "MIR API",
    "DESCRIPTION": "Association rules mined from medical records and checked against the literature.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices are spelled out in place. As shared components they would each need a name of their own.
    "POSTPROCESSING_HOOKS": [],
}
