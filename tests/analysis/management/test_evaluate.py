"""The command `arsa evaluate`."""

import json

import pytest

from analysis import demo
from tests.analysis.reviews import CUE_WORDS, format_csv, generate_separable_reviews


@pytest.fixture
def review_files(tmp_path):
    """`in.csv`, with 150 reviews in three classes, and `test.csv`, with 30 more and a duplicate from `in.csv`."""
    texts, labels = generate_separable_reviews(classes=tuple(CUE_WORDS))
    (tmp_path / "in.csv").write_text(format_csv(texts, labels, part=["train"] * 120 + ["Test"] * 30))
    test_texts, test_labels = generate_separable_reviews(30, tuple(CUE_WORDS), seed=1)
    (tmp_path / "test.csv").write_text(format_csv([*test_texts, texts[0]], [*test_labels, labels[0]]))


@pytest.fixture
def evaluate_file(run_arsa):
    """A function that runs `arsa evaluate FILE --json`, asserts that it succeeds, and returns the parsed result."""

    def run_evaluate(file, *options):
        process = run_arsa("evaluate", file, "--json", *options)
        assert process.returncode == 0, process.err
        return json.loads(process.out)

    return run_evaluate


def test_reports_the_number_of_excluded_reviews(run_arsa, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nرائع,Pos\nسيء,neg\nممتاز,NEG\nعادي,mixed\n")
    process = run_arsa("evaluate", "in.csv", "--method", "lexicon", "--json")
    result = json.loads(process.out)
    assert result["reviews"] == 3
    assert result["accuracy"] == pytest.approx(2 / 3)
    assert result["macro_f1"] == pytest.approx(2 / 3)
    assert "Excluded 1 mixed" in process.err


def test_unknown_label_is_an_error_unless_it_is_mapped(run_arsa, evaluate_file, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nرائع,A\nسيء,B\n")
    assert "Row 2" in run_arsa("evaluate", "in.csv", "--method", "lexicon").err
    assert evaluate_file("in.csv", "--method", "lexicon", "--label-map", "A=positive,B=negative")["accuracy"] == 1


def test_hybrid_method_reports_every_table_of_the_paper(evaluate_file):
    tables = evaluate_file(demo.REVIEWS_PATH, "--method", "hybrid", "--preset", "paper")["tables"]
    assert {name: len(rows) for name, rows in tables.items()} == {
        "hybrid": 3,
        "hybrid_kmeans": 6,
        "hybrid_lexicon": 3,
        "kmeans": 6,
        "lexicon": 3,
    }
    assert tables["hybrid_kmeans"][0]["reviews"] + tables["hybrid_lexicon"][1]["reviews"] == 300


def test_default_method_is_best_uses_every_class_and_creates_no_home_directory(review_files, evaluate_file, tmp_path):
    result = evaluate_file("in.csv", "--folds", 3)
    assert (result["method"], result["reviews"], len(result["classes"])) == ("best", 150, 3)
    assert min(result["accuracy"], result["macro_f1"]) > 0.95
    assert not (tmp_path / "home").exists()


def test_duplicates_of_a_test_file_are_removed_from_the_training_set_only(review_files, evaluate_file):
    result = evaluate_file("in.csv", "--test", "test.csv", "--labels", "positive,negative")
    assert (result["reviews"], result["left_out"]) == (21, {"training": 99, "repeats": 1})


def test_label_mapping_of_the_training_file_applies_to_the_test_file(evaluate_file, tmp_path):
    number_by_label = {"positive": "1", "neutral": "0", "negative": "-1"}
    for file_name, seed, classes in (("in.csv", 0, tuple(CUE_WORDS)), ("test.csv", 1, ("positive", "neutral"))):
        texts, labels = generate_separable_reviews(60, classes, seed=seed)
        (tmp_path / file_name).write_text(format_csv(texts, [number_by_label[label] for label in labels]))
    assert evaluate_file("in.csv", "--test", "test.csv")["accuracy"] > 0.9


def test_split_column_defines_the_test_set(review_files, evaluate_file):
    assert evaluate_file("in.csv", "--method", "vw", "--split-column", "part")["reviews"] == 30


def test_recipe_reports_measured_and_published_accuracies(review_files, evaluate_file):
    rows = evaluate_file("in.csv", "--recipe", "ordinal")["beside_paper"]
    assert [(row["name"], row["paper"]) for row in rows] == [("Ordinal rules", 0.6908), ("Plain sum", 0.6730)]
    assert all(row["ours"] > 0.9 for row in rows)


def test_recipe_with_a_changed_setting_is_not_compared_with_the_paper(review_files, run_arsa):
    process = run_arsa("evaluate", "in.csv", "--json", "--recipe", "ordinal", "--zero", "C1")
    assert "beside_paper" not in json.loads(process.out)
    assert "differ from those of the recipe ordinal" in process.err


def test_error_names_a_class_that_is_too_small_for_the_folds(review_files, run_arsa):
    process = run_arsa("evaluate", "in.csv", "--folds", 60)
    assert process.returncode == 1
    assert "in.csv: The class negative is too small" in process.err


@pytest.mark.parametrize(
    ("file", "options", "metric", "minimum"),
    [
        (
            "masc/MSAC corpus- software.xlsx",
            ["--method=hybrid", "--preset=paper", "--lexicon={}/masc/leci.xlsx"],
            "accuracy",
            0.73,
        ),
        ("masc/MSAC corpus- software.xlsx", ["--method=lexicon"], "balanced_accuracy", 0.87),
        ("yafoz/ArabicAutomobileDataset.csv", ["--method=lexicon"], "balanced_accuracy", 0.82),
    ],
)
def test_lexicon_methods_reach_a_minimum_accuracy_on_public_corpora(
    evaluate_file, corpora_directory, file, options, metric, minimum
):
    result = evaluate_file(corpora_directory / file, *(option.format(corpora_directory) for option in options))
    assert result[metric] >= minimum


@pytest.mark.parametrize(
    ("file", "options", "minimum"),
    [
        ("masc/MSAC corpus- software.xlsx", [], 0.915),
        ("yafoz/ArabicAutomobileDataset.csv", [], 0.905),
        ("elsahar/PROD.csv", ["--labels=positive,negative"], 0.885),
        ("elsahar/RES1.csv", [], 0.875),
    ],
)
def test_default_method_reaches_a_minimum_accuracy_on_public_corpora(
    evaluate_file, corpora_directory, file, options, minimum
):
    assert evaluate_file(corpora_directory / file, *options)["accuracy"] >= minimum


def test_reports_the_options_that_the_method_ignores(review_files, run_arsa):
    process = run_arsa("evaluate", "in.csv", "--method", "ordinal", "--preset", "paper", "--validation", "folds")
    assert process.returncode == 0
    assert "Ignored --validation: the method ordinal has no such setting." in process.err
    assert "Ignored --preset: the method ordinal uses the preset ordinal." in process.err
