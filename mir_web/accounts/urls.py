from django.contrib.auth.views import LogoutView
from django.urls import path

from mir_web.accounts import views

app_name = "accounts"
urlpatterns = [
    path("accounts/login/", views.SignIn.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", views.ChangePassword.as_view(), name="password"),
    path("accounts/invitation/<uidb64>/<token>/", views.AcceptInvitation.as_view(), name="invitation"),
    path("accounts/tokens/", views.tokens, name="tokens"),
    path("accounts/tokens/<int:pk>/revoke/", views.revoke, name="revoke"),
    path("accounts/audit/", views.trail, name="audit"),
]
