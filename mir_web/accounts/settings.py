"""Settings for signing in. The site's settings import them."""

from datetime import timedelta

LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "browse:analyses"
LOGOUT_REDIRECT_URL = "accounts:login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By account: behind a hospital's proxy everyone has one address, and a guesser may have many.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_RESET_ON_SUCCESS = True
# Else whoever keeps guessing keeps the account's holder out for good.
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

# How long an invitation to choose a first password lasts, in seconds.
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
# Axes warns of any lockout that is not by address.
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
