from django.urls import path

from mir_web.notes import views

app_name = "notes"
urlpatterns = [
    path("notes/", views.index, name="index"),
    path("notes/train/", views.train, name="train"),
    path("notes/concepts/", views.concept, name="concept"),
    path("notes/<int:pk>/", views.model, name="model"),
    path("notes/<int:pk>/clusters/", views.clusters, name="clusters"),
    path("notes/<int:pk>/label/", views.label, name="label"),
    path("notes/<int:pk>/delete/", views.delete, name="delete"),
]
