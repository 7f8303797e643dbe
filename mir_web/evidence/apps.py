from django.apps import AppConfig


class EvidenceConfig(AppConfig):
    name = "mir_web.evidence"
