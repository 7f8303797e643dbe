from django.apps import AppConfig


class BrowseConfig(AppConfig):
    name = "mir_web.browse"
