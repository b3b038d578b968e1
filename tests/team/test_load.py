"""Concurrent annotators, linguists and imports against a complete installation."""

from benchmarks.crowd import LoadTest
from benchmarks.installation import Installation
from tests.team.conftest import ON_POSTGRESQL, write_distinct_reviews


def test_no_acknowledged_write_is_lost_or_duplicated_with_or_without_crashes(tmp_path):
    options = {"worker_count": 2, "web_server_count": 2, "ARSA_SHARD_SIZE": "2000"} if ON_POSTGRESQL else {}
    campaign_reviews_path = write_distinct_reviews(tmp_path / "a.csv", 3_000)
    imported_reviews_path = write_distinct_reviews(tmp_path / "b.csv", 8_000)
    annotator_count = 8
    with Installation(tmp_path, postgresql=ON_POSTGRESQL, **options) as installation:
        load_test = LoadTest(installation, think_time=0.2)
        load_test.prepare(campaign_reviews_path, imported_reviews_path, annotator_count)
        load_test.run(6, [])  # six seconds without crashes
        assert load_test.find_failures() == []
        label_count_before_crashes = len(load_test.acknowledged_labels)
        assert label_count_before_crashes > annotator_count
        assert load_test.acknowledged_edits

        load_test.stop_event.clear()
        load_test.run(15, ["web", "worker", *installation.list_components()])
        assert load_test.find_failures() == []
        assert len(load_test.acknowledged_labels) > label_count_before_crashes
        assert load_test.interruptions
        assert len(installation.run_query("SELECT id FROM annotation_dataset WHERE review_count = 8001")) > 1
