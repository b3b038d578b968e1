"""The entry point of the `arsa` command, which wraps Django's management commands."""

import os
import sys

from arsa_site import __version__
from arsa_site.config import home

_PROJECT_PACKAGES = ("arsa_site", "lexicon", "annotation", "analysis")


def main() -> None:
    """Run the command that `sys.argv` names, with UTF-8 standard streams in every locale."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "arsa_site.settings"
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8")
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_format_usage())
    elif arguments == ["--version"]:
        print(__version__)
    else:
        from django.core import management

        # Django's built-in commands expect the home directory to exist. ARSA's commands create it only if they need it.
        if arguments[0] in management.find_commands(management.__path__[0]):
            home.create_home_directory()
        management.execute_from_command_line(["arsa", *arguments])


def _format_usage() -> str:
    """Return the top-level help text, which lists ARSA's commands and omits those of Django and other libraries."""
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    lines = [
        f"  {name:16}{load_command_class(app_name, name).help}"
        for name, app_name in sorted(get_commands().items())
        if app_name.startswith(_PROJECT_PACKAGES)
    ]
    return "\n".join(["Usage: arsa COMMAND [--help]", "", *lines])
