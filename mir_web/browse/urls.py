from django.urls import path

from mir_web.browse.views import analyses, changes, rules

app_name = "browse"
urlpatterns = [
    path("", analyses.analysis_list, name="analyses"),
    path("analyses/new/", changes.start, name="start"),
    path("analyses/<int:pk>/", analyses.overview, name="analysis"),
    path("analyses/<int:pk>/progress/", analyses.progress, name="progress"),
    path("analyses/<int:pk>/network/", analyses.network, name="network"),
    path("analyses/<int:pk>/report/", analyses.report, name="report"),
    path("analyses/<int:pk>/cancel/", changes.cancel, name="cancel"),
    path("analyses/<int:pk>/resume/", changes.resume, name="resume"),
    path("analyses/<int:pk>/judge/", changes.rejudge, name="rejudge"),
    path("analyses/<int:pk>/edit/", changes.edit, name="edit"),
    path("analyses/<int:pk>/delete/", changes.delete, name="delete"),
    path("analyses/<int:pk>/rules/", rules.rule_list, name="rules"),
    path("rules/<int:pk>/", rules.rule_page, name="rule"),
    path("items/<int:pk>/", rules.item_page, name="item"),
]
