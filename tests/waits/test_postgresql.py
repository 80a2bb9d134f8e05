"""Waits for a row lock in a real server."""
import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

FOLDERS = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
AS_NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
TRANSACTION = "BEGIN; UPDATE counter SET n = n + 1;\n\\sleep 10 ms\nCOMMIT;\n"
RUN = """
{AS_NOBODY} {tools}/postgres -D {folder}/data -h 127.0.0.1 -p {port} -k '' -F 2>server.log &
until {tools}/pg_isready -qh 127.0.0.1 -p {port}; do kill -0 $! || exit 1; sleep 0.05; done
{tools}/psql -q {server} -c 'CREATE TABLE counter AS SELECT 0 AS n' &&
{tools}/pgbench -n {server} -c 3 -t 25 -f transaction.sql postgres >&2
status=$?
kill -INT $!; wait; exit $status
"""


@pytest.fixture
def folder():
    path = Path(tempfile.mkdtemp())
    os.chown(path, 65534, 65534)
    yield path
    shutil.rmtree(path)


@pytest.mark.skipif(not FOLDERS or os.geteuid() != 0, reason="this needs PostgreSQL and root")
def test_waits_for_a_row_lead_to_the_backend_that_commits(perf, folder):
    tools = FOLDERS[-1]
    subprocess.run([*AS_NOBODY.split(), tools / "initdb", "-N", "-A", "trust", "-U", "postgres",
                    "--no-locale", folder / "data"], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("transaction.sql").write_text(TRANSACTION.replace("; ", ";\n"))
    script = RUN.format(AS_NOBODY=AS_NOBODY, tools=tools, folder=folder, port=port,
                        server=f"-h 127.0.0.1 -p {port} -U postgres")
    found = json.loads(perf("waits", "--json", "-F", 499, "--", "sh", "-c", script).stdout)
    on_row = [group for group in found["causes"]
              if group["waiters"] and "XactLockTableWait" in group["waiters"][0]["stack"]]
    assert on_row
    # Where the sites of two kinds of lock begin alike, they are one row.
    wakers = [waker for group in on_row for waker in group["wakers"]]
    committing = [waker for waker in wakers if "CommitTransactionCommand" in waker.get("stack", [])]
    assert {waker["thread"].split()[0] for waker in committing} == {"postgres"}
    assert sum(waker["total_ns"] for waker in committing) > 0.4 * sum(
        group["total_ns"] for group in on_row)
