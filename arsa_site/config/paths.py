"""The directories of the data files, static files, templates and translations that are distributed with ARSA."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
# A wheel installs these directories inside the package. In a checkout they are its siblings.
_DATA_DIRECTORY = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "fixtures").is_dir() else _PACKAGE_DIRECTORY.parent

FIXTURES = _DATA_DIRECTORY / "fixtures"
STATIC = _DATA_DIRECTORY / "static"
TEMPLATES = _DATA_DIRECTORY / "templates"
LOCALE = _PACKAGE_DIRECTORY / "locale"
