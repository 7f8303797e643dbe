from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "mir_web.jobs"
