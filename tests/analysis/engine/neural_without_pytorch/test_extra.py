"""ARSA without the extra `neural`, and the command that installs its packages."""

import shlex
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils.html import escape

from analysis.engine import estimators
from analysis.engine.methods import METHODS
from analysis.engine.neural import extra
from analysis.models import Run
from arsa_site.core.errors import InputError
from tests.analysis.reviews import format_csv, generate_separable_reviews

PROJECT_ROOT = Path(__file__).parents[4]


@pytest.fixture
def set_installed_modules(monkeypatch):
    """Return a function that sets the modules that `extra` finds, regardless of what this environment has."""

    def set_modules(*names):
        monkeypatch.setattr(extra, "find_spec", lambda name: name in names)

    return set_modules


def test_the_default_and_development_dependencies_exclude_pytorch():
    uv = Path(sys.executable).with_name("uv")
    if not uv.exists():
        pytest.skip("needs uv")

    def export_packages(*options):
        command = [uv, "export", "--frozen", "--no-hashes", "--no-annotate", *options]
        requirements = subprocess.check_output(command, cwd=PROJECT_ROOT, text=True).splitlines()
        return {requirement.partition("==")[0] for requirement in requirements}

    default_packages = export_packages()
    assert "pytest" in default_packages
    assert set(extra.TRANSFORMER_PACKAGES) <= export_packages("--extra", "neural") - default_packages


def test_without_the_extra_the_pages_show_the_install_command(
    set_installed_modules, admin, team_lexicon, create_dataset
):
    set_installed_modules("pip")
    dataset = create_dataset(format_csv(*generate_separable_reviews(30)))
    run_fields = {"dataset": dataset.pk, "lexicon": team_lexicon.pk, "preset": "standard", "seed": 0}
    for url_name in ("new_run", "pretrained_models"):
        assert escape("-m pip install 'torch>=") in admin.get(reverse(url_name)).text
    forms = [admin.post(reverse("allow_pretrained"), {"name": "owner/model"}).context["form"]]
    for method_name in (name for name, method in METHODS.items() if method.is_neural):
        forms.append(admin.post(reverse("new_run"), run_fields | {"method": method_name}).context["form"])
    assert all(escape("-m pip install 'torch>=") in form.errors.as_ul() for form in forms)
    assert not Run.objects.exists()


def test_without_the_extra_the_command_and_the_estimators_report_the_install_command(set_installed_modules):
    set_installed_modules("pip")
    with pytest.raises(CommandError, match=r"not installed: torch, transformers, huggingface-hub\. .* pip install"):
        call_command("evaluate", "reviews.csv", "--method=finetuned")
    with pytest.raises(InputError, match=r"not installed: torch\. .* pip install 'torch>=[\d.]+'$"):
        estimators.Word2VecLstmClassifier()


@pytest.mark.parametrize(
    ("method_name", "installed_modules", "expected"),
    [
        ("w2v_lstm", [], "torch"),
        ("vw_lstm", ["transformers"], "torch"),
        ("embedded", ["torch"], "transformers, huggingface-hub"),
        ("pretrained", ["torch", "huggingface_hub"], "transformers"),
        ("finetuned", ["torch", "transformers"], "huggingface-hub"),
    ],
)
def test_a_method_names_only_the_missing_packages_that_it_needs(
    set_installed_modules, method_name, installed_modules, expected
):
    set_installed_modules("pip", *installed_modules)
    with pytest.raises(InputError) as raised:
        METHODS[method_name].run(None)
    values = raised.value.message.values
    assert values["packages"] == expected
    assert [argument.partition(">=")[0] for argument in shlex.split(values["command"])[4:]] == expected.split(", ")


def test_the_install_command_has_the_requirements_of_the_extra(set_installed_modules):
    requirements = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"][
        "neural"
    ]
    set_installed_modules("pip")
    assert sorted(shlex.split(extra.get_install_command())[4:]) == sorted(requirements)
    set_installed_modules("pip", "torch", "transformers", "huggingface_hub")
    assert extra.get_install_command() == ""


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_install_command_installs_into_the_environment_that_reports_it(installer, tmp_path):
    """The only package source is a directory with an empty wheel named torch."""
    environment_directory = tmp_path / "path with spaces"
    venv.create(environment_directory, symlinks=True, with_pip=installer == "pip")
    if installer == "uv":
        uv = Path(sys.executable).with_name("uv")
        if not uv.exists():
            pytest.skip("needs uv")
        (environment_directory / "bin/uv").symlink_to(uv)
    with zipfile.ZipFile(tmp_path / "torch-99-py3-none-any.whl", "w") as wheel:
        wheel.writestr("torch/__init__.py", "")
        wheel.writestr("torch-99.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 99\n")
        wheel.writestr("torch-99.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("torch-99.dist-info/RECORD", "")

    def get_command():
        script = "from analysis.engine.neural import extra; print(extra.get_install_command(['torch']), end='')"
        return subprocess.check_output(
            [environment_directory / "bin/python", "-c", script], cwd=PROJECT_ROOT, text=True
        )

    options = shlex.join(["--no-index", "--no-cache-dir", "--find-links", str(tmp_path)])
    subprocess.run(f"{get_command()} {options}", shell=True, check=True)
    assert get_command() == ""
