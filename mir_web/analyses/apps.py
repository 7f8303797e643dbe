from django.apps import AppConfig


class AnalysesConfig(AppConfig):
    name = "mir_web.analyses"

    def ready(self) -> None:
        from mir_web.analyses.actions import follow_relinked_item
        from mir_web.cohorts.signals import item_relinked

        item_relinked.connect(follow_relinked_item)
