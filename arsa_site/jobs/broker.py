"""Deliver job ids to workers on any machine through Celery. The job table remains the only record of pending work.

A message is lost if Redis or a worker crashes, so an idle worker also polls the table, and sends a claimable job again.
"""

import logging
import os
import socket
import ssl
import threading

from celery import Celery
from celery.worker import state
from django.conf import settings
from kombu.exceptions import OperationalError

from arsa_site.jobs import execution, worker_loop

POLL_SECONDS = 1
logger = logging.getLogger(__name__)

app = Celery("arsa", broker=settings.ARSA_BROKER_URL, fixups=[])
app.conf.update(
    task_default_queue="arsa",
    # With these two settings, a busy worker does not reserve a message that an idle worker could process.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    task_publish_retry=False,
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 3},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.ARSA_BROKER_URL.startswith("rediss://"):  # by default, Celery accepts any certificate
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


@app.task(name="arsa.run_job", ignore_result=True)
def run_job(job_id: int) -> None:
    """Run the job `job_id` as a Celery task. After a database error the job remains claimable, and is sent again."""
    with worker_loop.suppress_database_errors():
        worker_loop.process_job(job_id)


def send_job(job_id: int) -> None:
    """Publish `job_id` to the workers. If the broker is unreachable, log a warning: a worker sends the job later."""
    try:
        run_job.delay(job_id)
    except OperationalError as error:
        logger.warning("The broker is unreachable, so job %s remains queued: %s", job_id, error)


def _send_claimable_job() -> None:
    """If this worker is idle, publish the oldest claimable job, whose message may have been lost."""
    if not state.active_requests and (job_id := execution.find_next_job_id()):
        send_job(job_id)


def is_reachable() -> bool:
    """Return whether a single attempt to connect to the broker succeeds."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


def run_worker() -> None:
    """Run a Celery worker until it is stopped.

    The solo pool runs one job at a time in this process, which lets a job start child processes.
    """
    threading.Thread(target=worker_loop.run_loop, args=(_send_claimable_job, POLL_SECONDS), daemon=True).start()
    app.start(
        [
            "--quiet",
            "worker",
            "--pool=solo",
            "--concurrency=1",
            f"--hostname={os.getpid()}@{socket.gethostname()}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )
