from django.urls import path
from rest_framework.routers import SimpleRouter

from mir_web.reviews import api

router = SimpleRouter()
router.register("reviews", api.ReviewViewSet, basename="review")

urlpatterns = [
    *router.urls,
    path("analyses/<int:pk>/queue/", api.QueueView.as_view(), name="analysis-queue"),
    path("analyses/<int:pk>/agreement/", api.AgreementView.as_view(), name="analysis-agreement"),
]
