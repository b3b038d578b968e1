"""The WSGI application, for running ARSA in a server other than `arsa serve`."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arsa_site.settings")
application = get_wsgi_application()
