from django.urls import path

from mir_web.risks import views

app_name = "risks"
urlpatterns = [
    path("cohorts/<int:cohort_id>/risk/", views.start, name="start"),
    path("analyses/<int:pk>/risk/", views.detail, name="detail"),
]
