"""ARSA works when it is installed into a new environment, outside the checkout."""

import json
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest

from arsa_site import __version__
from benchmarks.server import Server
from benchmarks.services import build_isolated_environment

ROOT = Path(__file__).parent.parent
UV = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
pytestmark = pytest.mark.skipif(not UV or not (ROOT / ".git").exists(), reason="requires uv and a Git checkout")


def run_process(*command, **options):
    """Run `command`, and return its standard output. Raise CalledProcessError if it fails."""
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_serve_and_score_work_when_installed(tmp_path, source):
    if source == "wheel":
        run_process(UV, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    else:
        package = f"git+{ROOT.resolve().as_uri()}"
    venv = tmp_path / "venv"
    run_process(UV, "venv", "--quiet", "--python", sys.executable, venv)
    run_process(UV, "pip", "install", "--quiet", "--python", venv, "--constraint", ROOT / "requirements.txt", package)

    executable = str(venv / "bin/arsa")
    assert "negative" in run_process(executable, "score", "-", "--preset", "paper", input="ليس جميلا", cwd=tmp_path)
    with Server(tmp_path / "home", executable=executable) as server:
        arabic_request = urllib.request.Request(server.admin_link, headers={"Accept-Language": "ar"})
        assert "إنشاء حسابك" in urllib.request.urlopen(arabic_request).read().decode()
        assert urllib.request.urlopen(f"{server.url}/static/css/theme.css").status == 200
    assert "Traceback" not in server.log_path.read_text()


def test_requirements_txt_matches_the_lock_file():
    options = ["--frozen", "--no-dev", "--no-hashes", "--no-emit-project", "--no-header", "--no-annotate"]
    assert run_process(UV, "export", *options, cwd=ROOT) == (ROOT / "requirements.txt").read_text()


def test_runs_and_backups_work_from_a_checkout_that_is_not_installed(tmp_path):
    venv = tmp_path / "venv"
    run_process(UV, "venv", "--quiet", "--python", sys.executable, venv)
    run_process(UV, "pip", "install", "--quiet", "--python", venv, "--requirement", ROOT / "requirements.txt")
    script = (
        "from analysis.models import Run; from arsa_site.jobs import services, worker_loop; "
        "from arsa_site.core.messages import Message; from arsa_site.management.startup import prepare_database; "
        "prepare_database(); services.enqueue_job(task='load_demo', title=Message('Demo'), owner=None); "
        "worker_loop.drain_queue(); print(Run.objects.filter_finished().get().versions['arsa-workbench'])"
    )
    command = [venv / "bin/python", ROOT / "manage.py"]
    options = {"cwd": tmp_path, "env": build_isolated_environment() | {"ARSA_HOME": str(tmp_path / "home")}}
    assert run_process(*command, "shell", "--no-imports", "--command", script, **options).strip() == __version__
    run_process(*command, "backup", "backup.zip", **options)
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert json.loads(archive.read("arsa-backup.json"))["release"] == __version__
