from django.apps import AppConfig


class NotesConfig(AppConfig):
    name = "mir_web.notes"
