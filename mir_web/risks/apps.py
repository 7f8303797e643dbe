from django.apps import AppConfig


class RisksConfig(AppConfig):
    name = "mir_web.risks"
