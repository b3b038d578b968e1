"""The `arsa serve` command."""

import ipaddress
import signal
import sys
import webbrowser
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any, override

from django.conf import settings
from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application
from django.db import connection
from waitress import create_server

from arsa_site.accounts import services as accounts
from arsa_site.config import home
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db.locks import acquire_write_lock
from arsa_site.jobs import services as jobs
from arsa_site.jobs import supervisor
from arsa_site.jobs.models import Job
from arsa_site.management import base
from arsa_site.tables import limits


class Command(base.Command):
    help = "Start the web server and, unless ARSA_BROKER_URL is set, a worker."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host",
            default="127.0.0.1",
            help="the IP address to listen on; a non-loopback address requires an HTTPS proxy (default: %(default)s)",
        )
        parser.add_argument(
            "--port", type=int, default=8000, help="the port to listen on, or 0 for a free port (default: %(default)s)"
        )
        parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    @override
    def handle(self, *args: Any, host: str, port: int, no_browser: bool, **options: Any) -> None:
        server = _bind_server("127.0.0.1" if host == "localhost" else host, port)
        base.prepare_database()
        if _enqueue_demo_once() and not settings.ARSA_BROKER_URL:
            self.print_notes(["Loading the demo ..."])
            supervisor.run_worker_until_idle()

        is_ipv6 = ":" in server.effective_host
        url_host = f"[{server.effective_host}]" if is_ipv6 else server.effective_host
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, url_host]
        local_url = f"http://{url_host}:{server.effective_port}"
        home.save_server_url(local_url)
        print(_format_startup_message(local_url), flush=True)

        browser_url = home.load_server_url()
        if not accounts.list_active_admins().exists():
            browser_url += accounts.create_admin_link()
            print(f"Create the admin with this one-time link: {browser_url}", flush=True)
        if not no_browser and sys.stdout.isatty():
            webbrowser.open(browser_url)

        connection.close()  # request threads open their own connections
        signal.signal(signal.SIGTERM, lambda *_arguments: sys.exit())
        with nullcontext() if settings.ARSA_BROKER_URL else supervisor.supervise_worker():
            server.run()


def _format_startup_message(local_url: str) -> str:
    is_sqlite = connection.vendor == "sqlite"
    data_location = home.HOME if is_sqlite else f"the database {connection.settings_dict['NAME']}"
    proxy_note = f", behind {settings.ARSA_URL}/," if settings.ARSA_URL else ""
    return f"ARSA is running at {local_url}/{proxy_note} with its data in {data_location}. Press Ctrl+C to stop."


@acquire_write_lock("jobs")
def _enqueue_demo_once() -> bool:
    """Enqueue the job that loads the demo unless it was ever enqueued before, and return whether this call did so."""
    if Job.objects.filter(task="load_demo").exists():
        return False
    jobs.enqueue_job(task="load_demo", title=Message(_("Load the demo")), owner=None)
    return True


def _bind_server(host: str, port: int) -> Any:
    """Return a Waitress server that is bound to `host` and `port`. Raise CommandError if it cannot listen there."""
    try:
        return create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=6,
            connection_limit=1_000,  # each browser keeps several connections open
            asyncore_use_poll=True,
            max_request_body_size=limits.MAX_FILE_BYTES + limits.MEGABYTE,
            **_build_proxy_options(host),
        )
    except (OSError, ValueError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error


def _build_proxy_options(host: str) -> dict[str, str]:
    """Return the Waitress options that name the proxy which is trusted to report a client's scheme and IP address.

    Raise CommandError if `host` is reachable from the network and no HTTPS proxy is configured.
    """
    if not ipaddress.ip_address(host).is_loopback and not (settings.ARSA_URL and settings.ARSA_PROXY):
        raise CommandError(
            f"--host {host} is not a loopback address, so passwords would cross the network unencrypted. Run ARSA "
            "behind an HTTPS proxy: set ARSA_URL to the proxy’s https URL, and ARSA_PROXY to the IP address that it "
            "connects from."
        )
    if not settings.ARSA_URL:
        return {}
    proxy_address = settings.ARSA_PROXY or ("::1" if ":" in host else "127.0.0.1")
    return {"trusted_proxy": proxy_address, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
