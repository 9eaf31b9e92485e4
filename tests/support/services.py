"""Real servers that a test starts on the loopback address."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.program import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def output_of(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout.strip()


@contextmanager
def serving(command, ready):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: output_of(ready), "the service")
            yield
        finally:
            process.terminate()


@contextmanager
def postgres_in(folder):
    """Gives its port. The user `shop` needs no password."""
    if not shutil.which("postgres"):
        pytest.skip("PostgreSQL is not installed")
    # It refuses to run as root.
    as_user = [] if os.getuid() else ["unshare", "--user", "--map-user=65534", "--map-group=65534"]
    data, port = folder / "data", free_port()
    subprocess.run([*as_user, "initdb", "-N", "-A", "trust", "-U", "shop", data], check=True, capture_output=True)
    (data / "pg_hba.conf").write_text("host all shop all trust\nlocal all shop trust\nhost all all all scram-sha-256\n")
    options = ["-p", str(port), "-h", "127.0.0.1", "-k", "/tmp", "-F"]
    with serving([*as_user, "postgres", "-D", data, *options], psql(port, "select 1")):
        yield port


def psql(port, statement, host="localhost"):
    return f"psql -XAtq -h {host} -p {port} -U shop postgres -c '{statement}'"
