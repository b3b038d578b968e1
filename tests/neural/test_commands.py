"""`arsa evaluate` where the extra `neural` is installed."""

import json
import os
import subprocess
import sys

from django.core.management import call_command

from analysis.management.model_scoring import load_model_scorer
from tests.analysis.reviews import format_csv, generate_separable_reviews

IMPORTED_PACKAGES_SCRIPT = """
import sys
import django
from django.core.management import call_command

django.setup()
import arsa_site.urls
call_command("evaluate", "reviews.csv", "--folds=2")
print(sorted({"torch", "transformers", "huggingface_hub"} & set(sys.modules)))
"""


def test_the_command_evaluates_and_saves_a_pretrained_classifier(tmp_path, classifier_directory, capsys):
    reviews_path, model_path = tmp_path / "arsas.csv", tmp_path / "model.arsa-model"
    reviews_path.write_text(format_csv(*generate_separable_reviews(10)))
    options = ["--method", "pretrained", "--pretrained", classifier_directory, "--save-model", model_path, "--json"]
    call_command("evaluate", reviews_path, *options)
    output = capsys.readouterr()
    assert json.loads(output.out)["accuracy"] > 0.8
    assert "lists ArSAS" in output.err
    columns, score_batch = load_model_scorer(model_path, with_terms=True)
    [row] = score_batch([("1", "سيء فاشل")])
    assert row[columns.index("label")] == "negative"


def test_the_site_and_a_non_neural_method_import_no_neural_package(tmp_path):
    (tmp_path / "reviews.csv").write_text(format_csv(*generate_separable_reviews(20)))
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "arsa_site.settings", "ARSA_HOME": str(tmp_path / "home")}
    output = subprocess.check_output([sys.executable, "-c", IMPORTED_PACKAGES_SCRIPT], env=environment, cwd=tmp_path)
    assert output.endswith(b"\n[]\n")
