from django.urls import path
from rest_framework.routers import SimpleRouter

from mir_web.analyses import api

router = SimpleRouter()
router.register("analyses", api.AnalysisViewSet, basename="analysis")
router.register("rules", api.RuleViewSet, basename="rule")

urlpatterns = [*router.urls, path("lookup/", api.LookupView.as_view(), name="lookup")]
