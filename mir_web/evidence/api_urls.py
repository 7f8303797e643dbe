from django.urls import path

from mir_web.evidence import api

urlpatterns = [path("concepts/", api.Concepts.as_view(), name="concepts")]
