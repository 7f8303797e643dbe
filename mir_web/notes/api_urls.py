from django.urls import path

from mir_web.notes import api

app_name = "notes-api"
urlpatterns = [
    path("text-models/", api.TextModels.as_view(), name="list"),
    path("text-models/<int:pk>/", api.OneTextModel.as_view(), name="detail"),
    path("text-models/<int:pk>/clusters/", api.Clusters.as_view(), name="clusters"),
    path("text-models/<int:pk>/labellings/", api.Labellings.as_view(), name="labellings"),
    path("importance/", api.Importance.as_view(), name="importance"),
]
