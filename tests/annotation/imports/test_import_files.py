"""Tests of recognising annotators' labels in a review file."""

import json

import pytest
from django.core.management import CommandError

from annotation.models import Annotation
from tests.arsa_site.tables.files import build_zip
from tests.cases import CASES_DIRECTORY


def list_votes():
    """Return every annotation as the string "review-ID annotator label", sorted."""
    rows = Annotation.objects.values_list("item__review__external_id", "member__annotator__name", "label__name")
    return sorted(map(" ".join, rows))


def build_doccano_file(*label_lists):
    """Return one user's JSON Lines export of the reviews 7 and 8."""
    examples = zip((7, 8), ("رائع", "سيء"), label_lists, strict=True)
    return "\n".join(
        json.dumps({"id": review_id, "text": text, "label": labels, "Comments": []})
        for review_id, text, labels in examples
    )


@pytest.mark.parametrize(
    "file_name", ["label-studio.json", "label-studio-min.json", "label-studio.csv", "label-studio.tsv"]
)
def test_label_studio_export_imports_one_review_per_task_with_its_votes(run_command, export_reviews, file_name):
    """Label Studio 1.23 exported these files. The second annotator skipped task 2, and task 4 is unlabelled."""
    run_command("import_reviews", CASES_DIRECTORY / file_name, "--name", "R")
    assert list_votes() == ["1 1 positive", "1 2 positive", "2 1 negative", "3 1 neutral", "3 2 negative"]
    assert export_reviews(columns="id label city") == ["1 positive جدة", "2 negative الرياض", "3 - جدة", "4 - مكة"]


def test_doccano_archive_imports_each_file_as_an_annotator(import_reviews, export_reviews):
    files = {"huda.jsonl": build_doccano_file(["pos"], ["neg"]), "omar.jsonl": build_doccano_file(["pos"], [])}
    import_reviews(build_zip(files), file_name="r.zip")
    assert list_votes() == ["7 huda positive", "7 omar positive", "8 huda negative"]
    assert export_reviews(columns="text label") == ["رائع positive", "سيء negative"]


def test_labels_without_texts_raise_an_error_that_names_the_campaigns_page(import_reviews):
    with pytest.raises(CommandError, match="on the Campaigns page"):
        import_reviews("id,annotator1,annotator2\n1,pos,neg\n2,neg,neg\n")


def test_user_and_rating_columns_are_not_read_as_votes(import_reviews, export_reviews):
    import_reviews("user,rating,text\nhuda,5,رائع\nomar,1,رائع\n")
    assert export_reviews(columns="user label") == ["huda positive", "omar negative"]
    assert list_votes() == []


def test_named_annotator_columns_are_imported_and_ignored_votes_are_reported(import_reviews, export_reviews):
    content = "id,text,annotator_first,annotator_second\na,رائع,pos,pos\nb,سيء,neg,pos\n"
    import_reviews(content)
    assert export_reviews(columns="annotator_1 annotator_2") == ["positive positive", "negative positive"]
    output = import_reviews(content + "c,جميل,pos,pos\n", "--add")
    assert "not imported for reviews already in the dataset (2)" in output


def build_label_studio_annotation(annotator_id, **answers):
    """Return an annotation with a result for each of `answers`, in their order."""
    results = [{"from_name": question, "value": {"choices": [answer]}} for question, answer in answers.items()]
    return {"completed_by": annotator_id, "result": results}


def test_label_studio_json_with_two_questions_imports_only_the_polarity_answers(import_reviews, export_reviews):
    annotations_by_text = {
        "رائع": [
            build_label_studio_annotation(1, category="Food", tone="Positive"),
            build_label_studio_annotation(2, tone="Positive", category="Food"),
        ],
        "سيء": [
            build_label_studio_annotation(1, tone="Negative", category="Price"),
            build_label_studio_annotation(2, category="Price"),
        ],
    }
    tasks = [
        {"id": task_id, "data": {"text": text}, "annotations": annotations}
        for task_id, (text, annotations) in enumerate(annotations_by_text.items(), 1)
    ]
    output = import_reviews(json.dumps(tasks), file_name="r.json")
    assert list_votes() == ["1 1 positive", "1 2 positive", "2 1 negative"]
    assert "labels in the column question: tone" in output
    assert "question: category" not in export_reviews()[0]


def test_doccano_metadata_field_user_is_not_the_annotator(import_reviews, export_reviews):
    def build_file(label):
        return json.dumps({"id": 7, "text": "رائع", "user": "customer", "label": [label], "Comments": []})

    import_reviews(build_zip({"huda.jsonl": build_file("pos"), "omar.jsonl": build_file("neg")}), file_name="r.zip")
    assert list_votes() == ["7 huda positive", "7 omar negative"]
    assert export_reviews(columns="user") == ["customer"]


def test_annotator_column_that_varies_within_a_review_overrides_the_file_names(import_reviews):
    files = {
        f"{number}.csv": f"id,text,annotator,label\n7,رائع,{name},pos\n" for number, name in enumerate(["huda", "omar"])
    }
    import_reviews(build_zip(files), file_name="r.zip")
    assert list_votes() == ["7 huda positive", "7 omar positive"]
