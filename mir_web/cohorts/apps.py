from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save


class CohortsConfig(AppConfig):
    name = "mir_web.cohorts"

    def ready(self) -> None:
        from mir_web.cohorts.sharing import adopt_on_first_account

        post_save.connect(adopt_on_first_account, sender=settings.AUTH_USER_MODEL)
