"""The command `arsa score`."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from analysis.engine.estimators import BestClassifier
from analysis.engine.stored_models import StoredModel
from analysis.management.model_scoring import load_model_scorer
from analysis.model_registry import saved_models
from analysis.models import SavedModel
from annotation.models import Label
from tests.analysis.reviews import CUE_WORDS, format_csv, generate_separable_reviews
from tests.cases import CASES_DIRECTORY


def test_writes_one_row_per_review_without_creating_a_home_directory(run_arsa, tmp_path):
    process = run_arsa("score", CASES_DIRECTORY / "tiny-windows-1256.csv")
    rows = list(csv.DictReader(io.StringIO(process.out)))
    assert [(row["id"], row["text"], row["label"]) for row in rows] == [
        ("1", "رائع", "positive"),
        ("2", "سيء", "negative"),
    ]
    assert "text = النص" in process.err
    assert not (tmp_path / "home").exists()


def test_reads_standard_input_and_includes_the_terms_in_jsonl(run_arsa):
    process = run_arsa("score", "-", "--format", "jsonl", stdin="الأكل مش حلو 😍\n\nممتاز\n".encode())
    first_row, blank_row, _last_row = map(json.loads, process.out.splitlines())
    assert [first_row["text"][term["start"] : term["end"]] for term in first_row["terms"]] == ["حلو", "😍"]
    assert sum(term["adds"] for term in first_row["terms"]) == first_row["score"]
    assert (blank_row["id"], blank_row["label"]) == ("2", "neutral")


def test_lexicon_file_inherits_the_negators_of_the_base_lexicon(run_arsa, tmp_path):
    (tmp_path / "words.csv").write_text("word;score\nقلم;+2\n")
    process = run_arsa(
        "score", "-", "--lexicon", "words.csv", "--without", "complaints", stdin="ليس قلما\nمش القلم\n".encode()
    )
    assert process.out.splitlines()[2] == "2,مش القلم,-2,negative"


def test_ordinal_preset_adds_a_class_column(run_arsa):
    process = run_arsa("score", "-", "--preset", "ordinal", stdin="رائع جدا".encode())
    assert process.out.splitlines()[1].endswith("2,positive,slightly positive")


def test_invalid_row_is_reported_and_the_existing_output_file_is_unchanged(run_arsa, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n" + "1,جيد\n" * 600 + "2,سيء,جدا\n")
    (tmp_path / "out.csv").write_text("earlier")
    process = run_arsa("score", "in.csv", "-o", "out.csv")
    assert process.returncode == 1
    assert "in.csv: Row 602" in process.err
    assert sorted(path.name for path in tmp_path.glob("*.*")) == ["in.csv", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_saved_model_predicts_a_class_without_polarity_and_a_non_model_file_is_rejected(run_arsa, tmp_path):
    table = format_csv(*generate_separable_reviews(classes=tuple(CUE_WORDS)))
    (tmp_path / "in.csv").write_text(table.replace("neutral", "question"))
    assert "question" in run_arsa("evaluate", "in.csv", "--validation", "holdout", "--save-model", "m.arsa-model").out
    process = run_arsa(
        "score", "-", "--model", "m.arsa-model", "--format", "jsonl", stdin="فَاشِل وزفت\n\nسألت دخلت\n".encode()
    )
    negative_row, _blank_row, question_row = map(json.loads, process.out.splitlines())
    assert (negative_row["label"], question_row["label"]) == ("negative", "question")
    assert negative_row["score"] < 0
    assert negative_row["confidence"] > 0.5
    assert negative_row["terms"][0]["text"] == "فَاشِل"
    assert negative_row["terms"][0]["adds"] < 0
    assert "not a model" in run_arsa("score", "in.csv", "--model", "in.csv").err


def test_command_and_web_process_start_without_importing_slow_libraries(tmp_path):
    script = (
        "import sys, django; django.setup(); import arsa_site.urls, analysis.management.commands.score;"
        "print(sorted({'sklearn', 'nltk', 'pandas', 'matplotlib', 'skops'} & set(sys.modules)))"
    )
    environment = {"DJANGO_SETTINGS_MODULE": "arsa_site.settings", "ARSA_HOME": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert process.stdout == "[]\n"


def assert_scores_are_signed(model_path):
    """Assert the scores and term contributions that the two-class model at `model_path` gives two clear texts."""
    _columns, score_batch = load_model_scorer(model_path, with_terms=True)
    rows = score_batch([("1", "ممتاز رائع"), ("2", "سيء فاشل")])
    for (_id, _text, score, _label, confidence, terms), sign in zip(rows, (1, -1), strict=True):
        assert score == pytest.approx(sign * (2 * confidence - 1), abs=1e-3)
        assert np.sign(terms[0]["adds"]) == sign


def test_model_without_class_signs_takes_them_from_the_class_names(tmp_path):
    texts, labels = generate_separable_reviews(40)
    classifier = BestClassifier().fit(texts, [f"very {label}" for label in labels])
    (tmp_path / "m.arsa-model").write_bytes(StoredModel(classifier, np.arange(40)).to_bytes())
    assert_scores_are_signed(tmp_path / "m.arsa-model")


def test_saved_model_has_the_signs_of_custom_labels(
    researcher, create_dataset, execute_run, run_pending_jobs, tmp_path
):
    dataset = create_dataset(format_csv(*generate_separable_reviews(40)))
    for polarity, name in (("positive", "delighted"), ("negative", "angry")):
        Label.objects.filter(name=polarity).update(name=name)
    saved_models.start_saving_model(run=execute_run(dataset), owner=researcher.user)
    run_pending_jobs()
    model = SavedModel.objects.get()
    assert model.classes == ["angry", "delighted"]
    (tmp_path / "m.arsa-model").write_bytes(saved_models.export_model_file(model).content)
    assert_scores_are_signed(tmp_path / "m.arsa-model")
