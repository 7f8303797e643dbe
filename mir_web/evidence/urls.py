from django.urls import path

from mir_web.evidence import views

app_name = "evidence"
urlpatterns = [
    path("explore/", views.explain, name="explore"),
    path("explore/discover/", views.discover, name="discover"),
    path("explore/quotes/", views.quotes, name="quotes"),
]
