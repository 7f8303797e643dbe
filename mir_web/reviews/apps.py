from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "mir_web.reviews"
