from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "mir_web.accounts"
