"""Each app's `urls` are pages, and its `api_urls` are endpoints under /api/v1/."""

from importlib.util import find_spec

from django.apps import apps
from django.urls import URLResolver, include, path

from mir_web.health import health


def _included(module: str, prefix: str) -> list[URLResolver]:
    names = [f"{app.name}.{module}" for app in apps.get_app_configs() if app.name.startswith("mir_web.")]
    return [path(prefix, include(name)) for name in names if find_spec(name)]


urlpatterns = [
    path("health/", health, name="health"),
    *_included("urls", ""),
    *_included("api_urls", "api/v1/"),
    path("api/", include("mir_web.api.urls")),
]
handler500 = "mir_web.api.errors.server_error"
