"""`arsa admin_link`: recover admin access from a shell on the server."""

from argparse import ArgumentParser
from typing import Any, override

from django.core.management import CommandError

from arsa_site.accounts import services
from arsa_site.config import home
from arsa_site.management import base


class Command(base.Command):
    help = "Print a one-time link that resets an admin's password, or creates the first admin if there is none."
    needs_database = True

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="the admin's username (default: the oldest active admin)")

    @override
    def handle(self, *args: Any, username: str | None, **options: Any) -> None:
        admins = services.list_active_admins()
        admin = (admins.filter(username__iexact=username) if username else admins).first()
        if username and admin is None:
            usernames = ", ".join(admins.values_list("username", flat=True)) or "none"
            raise CommandError(f"There is no active admin named “{username}”. Active admins: {usernames}.")
        self.print_notes([f"This link sets a new password for {admin}:" if admin else "This link creates the admin:"])
        self.stdout.write(home.load_server_url() + services.create_admin_link(admin))
