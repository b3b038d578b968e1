"""Tests of importing further files into a dataset."""

import pytest
from django.core.management import CommandError

from analysis.corpus import get_corpus
from annotation.imports import batches
from annotation.models import Dataset, ImportBatch, Review
from tests.annotation.samples import INITIAL_CSV


def get_last_indexed_word():
    return get_corpus(Dataset.objects.get()).tokens.words[-1]


def test_add_imports_only_new_reviews_and_undo_removes_them(run_command, import_reviews, export_reviews):
    import_reviews(INITIAL_CSV)
    initial_records = export_reviews()
    with pytest.raises(CommandError, match="already been imported"):
        import_reviews(INITIAL_CSV, "--add")
    import_reviews("id,text,label,shop\nb,سيء,neg,x\nc,عادي,neutral,y\n", "--add")
    assert export_reviews(columns="id label city shop") == ["a positive جدة -", "b negative مكة -", "c neutral - y"]
    assert Review.objects.values("label__scheme").distinct().count() == 1
    assert get_last_indexed_word() == "عادي"
    run_command("undo_import", "R")
    assert export_reviews() == initial_records
    import_reviews("text\nممل\n", "--add")
    assert export_reviews(columns="id")[-1] == "3"
    assert get_last_indexed_word() == "ممل"
    run_command("undo_import", "R")
    run_command("undo_import", "R")
    assert (Dataset.objects.count(), Review.objects.count()) == (0, 0)


def test_update_with_a_new_text_supersedes_the_review_and_can_be_undone(run_command, import_reviews, export_reviews):
    import_reviews(INITIAL_CSV)
    initial_records = export_reviews()
    import_reviews("id,text,label,city\na,رائع,neg,\nb,ليس سيئا,,\nc,جديد,pos,أبها\n", "--update")
    assert export_reviews(columns="id text label city") == [
        "a رائع negative جدة",
        "b ليس سيئا - مكة",
        "c جديد positive أبها",
    ]
    assert export_reviews("--state", "set_aside", columns="id text label") == ["b سيء negative"]
    import_reviews("id,label\nb,pos\n", "--update")
    assert export_reviews(columns="label") == ["negative", "positive", "positive"]
    run_command("undo_import", "R")
    run_command("undo_import", "R")
    assert export_reviews() == initial_records


@pytest.mark.parametrize("rows", ["a,pos\na,neg", "z,pos", ",pos"], ids=["repeated", "unknown", "blank"])
def test_update_with_an_invalid_id_changes_nothing(import_reviews, export_reviews, rows):
    import_reviews(INITIAL_CSV)
    initial_records = export_reviews()
    with pytest.raises(CommandError, match="Row"):
        import_reviews(f"id,label\nb,pos\n{rows}\n", "--update")
    assert export_reviews() == initial_records
    assert (Dataset.objects.count(), ImportBatch.objects.count()) == (1, 1)


def test_staged_reviews_are_hidden_until_published(import_reviews, monkeypatch):
    import_reviews(INITIAL_CSV)
    publish_batch = batches.publish_batch
    review_counts = []  # (stored, visible) immediately before publishing

    def count_and_publish(batch, staging_dataset):
        review_counts.append((Review.objects.count(), Review.objects.filter(dataset__is_ready=True).count()))
        publish_batch(batch, staging_dataset)

    monkeypatch.setattr(batches, "publish_batch", count_and_publish)
    import_reviews("text\nجديد\n", "--add")
    assert review_counts == [(3, 2)]
    assert Dataset.objects.get().review_count == 3


def test_later_file_uses_the_numeric_scale_of_the_first(import_reviews, export_reviews):
    import_reviews("id,text,label\na,رائع,1\nb,سيء,-1\nc,عادي,0\n")
    assert "0 = neutral" in import_reviews("id,text,label\nd,وصل اليوم,0\ne,جميل,1\n", "--add")
    assert export_reviews(columns="id label")[3:] == ["d neutral", "e positive"]


def test_generated_ids_do_not_collide_with_existing_ids(import_reviews, export_reviews):
    import_reviews("id,text\n3,رائع\n4,سيء\n")
    import_reviews("text\nفندق جميل\n", "--add")
    assert export_reviews(columns="id") == ["3", "4", "5"]
