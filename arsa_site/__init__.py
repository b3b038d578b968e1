"""The Django project: settings, the `arsa` entry point, and the infrastructure that every app uses."""

# Not read from the package metadata, which is missing when `manage.py` runs from a checkout that is not installed.
__version__ = "0.2.0.dev0"
