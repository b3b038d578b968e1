"""What happens when the worker process or the server process is killed."""

import psutil
from playwright.sync_api import expect

from analysis.demo import REVIEWS_PATH
from tests.browser.actions import import_file, start_run


def test_killed_worker_is_restarted_and_the_run_finishes_without_duplicate_rows(page, server, tmp_path):
    header, *rows = REVIEWS_PATH.read_text().splitlines(keepends=True)
    path = tmp_path / "large.csv"
    path.write_text(header + "".join(rows * 200))
    import_file(page, "datasets", path, "Large")
    [worker] = psutil.Process(server.process.pid).children()
    start_run(page, "Large", "Team lexicon", "lexicon", "standard")
    count_query = "SELECT count(*), count(DISTINCT review_id) FROM analysis_prediction WHERE run_id = 2"
    while not server.run_query(count_query)[0][0]:
        assert worker.is_running()
    worker.kill()
    expect(page.locator("#run-accuracy")).to_be_visible(timeout=60_000)
    assert server.run_query("SELECT attempt, state FROM jobs_job ORDER BY id DESC LIMIT 1") == [(2, "done")]
    assert server.run_query(count_query) == [(60_000, 60_000)]


def test_worker_exits_when_the_server_is_killed(server):
    while not (children := psutil.Process(server.process.pid).children()):
        assert server.process.poll() is None
    server.process.kill()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
