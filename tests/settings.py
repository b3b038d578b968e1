"""ARSA's settings with a temporary home directory. ARSA_TEST_DATABASE=postgresql also starts a temporary PostgreSQL."""

import atexit
import os
import shutil
import tempfile

from benchmarks import services

# Remove the developer's ARSA configuration, so that tests cannot reach a real installation.
for _name in os.environ.keys() - services.build_isolated_environment().keys():
    del os.environ[_name]
os.environ["ARSA_HOME"] = tempfile.mkdtemp(prefix="arsa-tests-")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running in this thread
atexit.register(shutil.rmtree, os.environ["ARSA_HOME"], ignore_errors=True)
if os.environ.get("ARSA_TEST_DATABASE") == "postgresql":
    if services.CLUSTER_VARIABLE not in os.environ:  # pytest-xdist's workers use their parent's cluster
        _cluster = services.PostgreSQL(fsync="off").__enter__()
        atexit.register(_cluster.__exit__)
        os.environ[services.CLUSTER_VARIABLE] = _cluster.url
    os.environ["DATABASE_URL"] = f"{os.environ[services.CLUSTER_VARIABLE]}/postgres"

from arsa_site.settings import *  # noqa: E402, F403

os.environ.pop("DATABASE_URL", None)  # subprocesses must not inherit the cluster's maintenance database
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite3" in DATABASES["default"]["ENGINE"]:  # noqa: F405
    # Use a file, as in production, because Django never closes a thread's connection to an in-memory database.
    DATABASES["default"]["TEST"] = {"NAME": f"{os.environ['ARSA_HOME']}/test.sqlite3"}  # noqa: F405
