from rest_framework.routers import SimpleRouter

from mir_web.accounts import api

router = SimpleRouter()
router.register("tokens", api.Tokens, basename="token")
router.register("audit", api.AuditTrail, basename="audit")

app_name = "accounts-api"
urlpatterns = router.urls
