"""The web server's way in."""

import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cobbtrack.settings")
application = get_wsgi_application()
get_resolver().check()  # imports every view now, not during the first visitor's request
