"""Which packages of the extra `neural` are missing, and how to install them. None of them is imported."""

import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from importlib.metadata import distributions, version
from importlib.util import find_spec
from pathlib import Path

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _

LSTM_PACKAGES = ("torch",)
TRANSFORMER_PACKAGES = ("torch", "transformers", "huggingface-hub")


def find_missing_packages(packages: Sequence[str] = TRANSFORMER_PACKAGES) -> list[str]:
    """Return the names in `packages` that cannot be imported."""
    return [name for name in packages if not find_spec(name.replace("-", "_"))]


def _get_requirement(package: str) -> str:
    """Return `package` with the version specifier that ARSA's installed metadata declares for it, if there is one."""
    for distribution in distributions(name="arsa-workbench"):
        for requirement in distribution.requires or ():
            if match := re.match(rf"{re.escape(package)}[<>=!~][^;]+", requirement):
                return match[0].strip()
    return package


def get_install_command(packages: Sequence[str] = TRANSFORMER_PACKAGES) -> str:
    """Return the shell command that installs the missing `packages` for this interpreter, or "" if none is missing.

    The command names the packages and not the extra, because ARSA is not on PyPI and its source may be unavailable.
    """
    requirements = [_get_requirement(name) for name in find_missing_packages(packages)]
    if not requirements:
        return ""
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *requirements])
    # uv creates environments without pip.
    uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
    return shlex.join([uv, "pip", "install", "--python", sys.executable, *requirements])


def is_installed(packages: Sequence[str] = TRANSFORMER_PACKAGES) -> bool:
    """Return whether all `packages` can be imported."""
    return not find_missing_packages(packages)


def require_packages(packages: Sequence[str] = TRANSFORMER_PACKAGES) -> None:
    """Raise InputError if any of `packages` is missing. The message names those, and the command to install them."""
    if missing := find_missing_packages(packages):
        template = _("Required packages are not installed: %(packages)s. Run this, then restart ARSA: %(command)s")
        raise InputError(template, packages=", ".join(missing), command=get_install_command(missing))


def get_package_versions(packages: Sequence[str] = TRANSFORMER_PACKAGES) -> dict[str, str]:
    """Return the installed version of each of `packages`, by name."""
    return {name: version(name) for name in packages}
