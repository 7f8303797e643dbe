from django.urls import path

from mir_web.indexing import api

urlpatterns = [
    path("cohorts/citations/", api.Collect.as_view(), name="citation-cohorts"),
    path("cohorts/<int:pk>/check/", api.Findings.as_view(), name="indexing-check"),
    path("cohorts/<int:pk>/check/documents/", api.Documents.as_view(), name="indexing-check-documents"),
    path("analyses/<int:pk>/shares/", api.Shares.as_view(), name="analysis-shares"),
    path("expand/", api.Expand.as_view(), name="expand"),
    path("curated-rules/", api.CuratedRules.as_view(), name="curated-rules"),
    path("curated-rules/<int:pk>/", api.OneCuratedRule.as_view(), name="curated-rule"),
]
