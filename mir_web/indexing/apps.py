from django.apps import AppConfig


class IndexingConfig(AppConfig):
    name = "mir_web.indexing"
