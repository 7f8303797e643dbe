from django.urls import path

from mir_web.reviews import views

app_name = "reviews"
urlpatterns = [
    path("analyses/<int:pk>/review/", views.queue, name="queue"),
    path("analyses/<int:pk>/review/history/", views.history, name="history"),
    path("analyses/<int:pk>/agreement/", views.agreement, name="agreement"),
    path("rules/<int:pk>/card/", views.card, name="card"),
    path("rules/<int:pk>/answer/", views.answer, name="answer"),
    path("reviews/<int:pk>/undo/", views.undo, name="undo"),
    path("reviews/<int:pk>/reveal/", views.reveal, name="reveal"),
]
