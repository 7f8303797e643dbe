from rest_framework.routers import SimpleRouter

from mir_web.risks.api import RiskViewSet

router = SimpleRouter()
router.register("risks", RiskViewSet, basename="risk")

urlpatterns = router.urls
