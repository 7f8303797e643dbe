from django.urls import path

from mir_web.cohorts import api

app_name = "cohorts-api"
urlpatterns = [
    path("cohorts/", api.Cohorts.as_view(), name="list"),
    path("cohorts/<int:pk>/", api.OneCohort.as_view(), name="detail"),
    path("cohorts/<int:pk>/reading/", api.Reading.as_view(), name="reading"),
    path("cohorts/<int:pk>/confirm/", api.Confirmation.as_view(), name="confirm"),
    path("cohorts/<int:pk>/items/", api.Items.as_view(), name="items"),
    path("cohorts/<int:pk>/items/<int:number>/", api.OneItem.as_view(), name="item"),
    path("cohorts/<int:pk>/visits/", api.Visits.as_view(), name="visits"),
    path("cohorts/<int:pk>/members/", api.Members.as_view(), name="members"),
    path("cohorts/<int:pk>/members/<int:member>/", api.OneMember.as_view(), name="member"),
]
