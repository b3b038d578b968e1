"""`./run` selects the Python interpreter for .venv. These tests replace the interpreters and uv with shell scripts."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Evaluates `-c CODE` with the real Python and a fake version number. `-m venv` copies this script into the environment.
FAKE_PYTHON_SCRIPT = """#!/bin/sh
case "$1 $2" in
    -c*) exec {real_python} -c "import sys; sys.version_info = {version}; $2" ;;
    "-m venv")
        for venv; do :; done
        rm -rf "$venv" && mkdir -p "$venv/bin" && cp "$0" "$venv/bin/python"
        printf '#!/bin/sh\\n[ "$1" = sync ]' >"$venv/bin/uv"
        printf '#!/bin/sh\\necho {version[0]}.{version[1]}' >"$venv/bin/arsa"
        chmod +x "$venv/bin/uv" "$venv/bin/arsa" ;;
esac
"""


def write_script(path, text):
    path.write_text(text)
    path.chmod(0o755)


def write_fake_python(path, version):
    """Write a fake interpreter of `version`. The `arsa` script in an environment that it creates prints `version`."""
    write_script(path, FAKE_PYTHON_SCRIPT.format(real_python=sys.executable, version=version))


@pytest.fixture
def bin_directory(tmp_path):
    """The only directory on the script's PATH. It contains the system tools that the script uses, and no Python."""
    directory = tmp_path / "bin"
    directory.mkdir()
    for name in ("cat", "chmod", "cksum", "cp", "dirname", "mkdir", "mktemp", "rm"):
        (directory / name).symlink_to(shutil.which(name))
    return directory


@pytest.fixture
def run_script(tmp_path, bin_directory):
    """A function that runs `./run --version` in a project that pins Python 3.14, and returns the finished process."""
    for name in ("run", "uv.lock", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / ".python-version").write_text("3.14\n")
    environment = {"PATH": str(bin_directory)}
    return lambda: subprocess.run([tmp_path / "run", "--version"], env=environment, capture_output=True, text=True)


def test_the_pinned_version_is_preferred_to_a_newer_default(bin_directory, run_script):
    write_fake_python(bin_directory / "python3", (3, 15))
    write_fake_python(bin_directory / "python3.14", (3, 14))
    assert run_script().stdout == "3.14\n"


def test_uv_supplies_the_pinned_version_if_the_path_lacks_it(tmp_path, bin_directory, run_script):
    write_fake_python(bin_directory / "python3", (3, 11))
    write_fake_python(tmp_path / "downloaded", (3, 14))
    write_script(bin_directory / "uv", f"#!/bin/sh\necho {tmp_path / 'downloaded'}")
    assert run_script().stdout == "3.14\n"


def test_a_newer_version_is_used_if_the_pinned_one_cannot_be_downloaded(bin_directory, run_script):
    write_fake_python(bin_directory / "python3", (3, 15))
    assert run_script().stdout == "3.15\n"


def test_an_older_version_is_rejected_with_the_cause(bin_directory, run_script):
    write_fake_python(bin_directory / "python3", (3, 11))
    result = run_script()
    assert result.returncode == 1
    assert "needs Python 3.14 or newer" in result.stderr


def test_an_environment_on_an_older_version_is_replaced(tmp_path, bin_directory, run_script):
    write_fake_python(tmp_path / "old", (3, 11))
    subprocess.run([tmp_path / "old", "-m", "venv", tmp_path / ".venv"], check=True)
    write_fake_python(bin_directory / "python3.14", (3, 14))
    assert run_script().stdout == "3.14\n"
