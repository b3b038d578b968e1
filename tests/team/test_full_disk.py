"""An installation whose database and files are on a small file system that fills up."""

import os
import re
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import requests

from benchmarks.client import UserClient
from benchmarks.server import Server
from benchmarks.services import PostgreSQL, ensure_database, wait_until
from tests.team.conftest import ON_POSTGRESQL, write_distinct_reviews

FILLER_NAME = "filler"


@pytest.fixture
def mount_point():
    """The root directory of a 250 MB tmpfs."""
    with TemporaryDirectory() as directory:
        mount_command = ["mount", "-t", "tmpfs", "-o", "size=250m", "tmpfs", directory]
        if subprocess.run(mount_command, capture_output=True).returncode != 0:
            pytest.skip("requires the permission to mount a tmpfs")
        yield Path(directory)
        subprocess.run(["umount", "--lazy", directory], check=True)


def fill_disk(mount_point, free_bytes=0):
    """Extend the filler file until only `free_bytes` are available."""
    with suppress(OSError), (mount_point / FILLER_NAME).open("ab", buffering=0) as filler:
        statistics = os.statvfs(mount_point)
        os.posix_fallocate(filler.fileno(), filler.tell(), statistics.f_bavail * statistics.f_frsize - free_bytes)


def test_a_full_disk_is_reported_and_corrupts_no_data(mount_point, tmp_path):
    with ExitStack() as stack:
        variables = {}
        if ON_POSTGRESQL:
            database = stack.enter_context(PostgreSQL(mount_point))
            variables["DATABASE_URL"] = ensure_database(mount_point, database.url)
        server = stack.enter_context(Server(mount_point / "home", env=variables, log_path=tmp_path / "log"))
        admin = UserClient(server, server.admin_link, "admin")
        admin.create_token()
        dataset_id = admin.import_file("datasets", write_distinct_reviews(tmp_path / "a.csv", 3_000), "Small")
        campaign_path, [label_id, *_] = admin.start_campaign(dataset_id)
        step = admin.submit_label_step(campaign_path, admin.submit_label_step(campaign_path), label_id)
        saved_label_count = 1
        large_content = write_distinct_reviews(tmp_path / "b.csv", 40_000).read_bytes()

        fill_disk(mount_point, free_bytes=8 * 2**20)  # enough for the upload, but not for its rows in the database
        job = admin.call_api("POST", "datasets/import/", files={"file": ("b.csv", large_content)})
        job_path = f"jobs/{job['id']}/"
        wait_until(
            lambda: re.search(r"Job import_reviews \d+ failed", server.log_path.read_text()), "the import to fail"
        )

        fill_disk(mount_point)
        with pytest.raises(requests.HTTPError, match="507") as upload_error:
            admin.call_api(
                "POST", "datasets/import/", data={"name": "Other"}, files={"file": ("c.csv", b"text\nx\n" * 10**5)}
            )
        assert "disk is full" in upload_error.value.response.json()["detail"]
        with pytest.raises(requests.HTTPError, match="507"):
            while True:  # the first labels may fit into space that the database has already allocated
                step = admin.submit_label_step(campaign_path, step, label_id)
                saved_label_count += 1
                fill_disk(mount_point)
        assert "Small" in admin.get("/datasets/").text

        (mount_point / FILLER_NAME).unlink()
        admin.submit_label_step(campaign_path, step, label_id)
        saved_label_count += 1
        wait_until(lambda: admin.call_api("GET", job_path)["finished"], "the import to end")
        # If the disk was too full to record the failure, the job has no error, and a worker has claimed it again.
        if error := admin.call_api("GET", job_path)["error"]:
            assert "disk is full" in error
            admin.call_api("POST", f"{job_path}retry/")
        wait_until(lambda: admin.call_api("GET", job_path)["state"] == "done", "the import")

        # The demo's imported annotations have no creation time.
        label_counts = server.run_query("SELECT count(*) FROM annotation_annotation WHERE created IS NOT NULL")
        assert label_counts == [(saved_label_count,)]
        review_counts_query = "SELECT count(*) FROM annotation_review GROUP BY dataset_id ORDER BY dataset_id"
        assert server.run_query(review_counts_query) == [(300,), (3_000,), (40_000,)]
        assert not list((mount_point / "home/files/uploads").iterdir())
        assert ON_POSTGRESQL or server.run_query("PRAGMA integrity_check") == [("ok",)]
