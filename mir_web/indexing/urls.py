from django.urls import path

from mir_web.indexing import views

app_name = "indexing"
urlpatterns = [
    path("cohorts/citations/", views.collect, name="collect"),
    path("cohorts/<int:pk>/check/", views.check, name="check"),
    path("cohorts/<int:pk>/check.csv", views.download_check, name="download_check"),
    path("analyses/<int:pk>/structure/", views.structure, name="structure"),
    path("explore/expand/", views.expand, name="expand"),
    path("explore/rules/", views.curated, name="curated"),
    path("explore/rules/<int:pk>/delete/", views.delete_curated, name="delete_curated"),
]
