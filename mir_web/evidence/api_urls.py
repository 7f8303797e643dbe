from django.urls import path

from mir_web.evidence import api

urlpatterns = [
    path("concepts/", api.Concepts.as_view(), name="concepts"),
    path("explain/", api.Explain.as_view(), name="explain"),
    path("discover/", api.Discover.as_view(), name="discover"),
    path("quotes/", api.Quotes.as_view(), name="quotes"),
]
