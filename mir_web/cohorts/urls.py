from django.urls import path

from mir_web.cohorts import views

app_name = "cohorts"
urlpatterns = [
    path("cohorts/", views.cohort_list, name="list"),
    path("cohorts/upload/", views.upload, name="upload"),
    path("cohorts/<int:pk>/", views.detail, name="detail"),
    path("cohorts/<int:pk>/correct/", views.correct, name="correct"),
    path("cohorts/<int:pk>/confirm/", views.confirm, name="confirm"),
    path("cohorts/<int:pk>/items/", views.items, name="items"),
    path("cohorts/<int:pk>/items/<int:number>/", views.relink, name="relink"),
    path("cohorts/<int:pk>/visits/", views.visits, name="visits"),
    path("cohorts/<int:pk>/sharing/", views.share, name="sharing"),
    path("cohorts/<int:pk>/sharing/<int:member>/remove/", views.unshare, name="unshare"),
    path("cohorts/<int:pk>/manage/", views.manage, name="manage"),
    path("cohorts/<int:pk>/delete/", views.delete, name="delete"),
]
