"""The WSGI application."""

from django.core.wsgi import get_wsgi_application

from mir_web.startup import use_settings

use_settings()
application = get_wsgi_application()
