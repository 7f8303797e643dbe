"""The schema, its browsable page, and the answer to an address that is no endpoint."""

from django.urls import path, re_path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from mir_web.api import views

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="api-docs"),
    re_path(r"^v1/", views.NoSuchEndpoint.as_view(), name="api-unknown"),
]
