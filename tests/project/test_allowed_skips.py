"""--allowed-skips, on a made-up suite with this one's conftest.py."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.runner import ROOT
from support.skips import Guard

SUITE = """
import pytest
@pytest.fixture
def tool(): pytest.skip("no tool")
def test_passes(): pass
def test_listed(): pytest.skip("no tool here")
def test_listed_for_another_reason(): pytest.skip("no root")
def test_unlisted(): pytest.skip("no tool")
def test_by_fixture(tool): pass
@pytest.mark.skipif(True, reason="no room")
def test_by_mark(): pass
@pytest.mark.xfail
def test_expected_failure(): assert False
"""
UNLISTED = {"test_listed_for_another_reason", "test_unlisted", "test_by_fixture",
            "test_expected_failure"}
STRICTLY = "--allowed-skips=allowed"


def failures(*options, suite=SUITE, sanitize=""):
    Path("tests").mkdir()
    shutil.copy(ROOT / "setup.cfg", ".")
    shutil.copy(ROOT / "tests/conftest.py", "tests")
    Path("tests/support").symlink_to(ROOT / "tests/support")
    Path("tests/test_made.py").write_text(suite)
    Path("allowed").write_text("# Why.\n\nany test_made.py::test_listed* no tool\n"
                               "sanitized test_made.py::test_by_mark no room\n")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-q", "--basetemp=temporary", *options], text=True,
        capture_output=True,
        env={"PATH": os.environ["PATH"], "SANITIZE": sanitize})
    failed = set(re.findall(r"^(?:FAILED|ERROR) \S*(test_\w+)", done.stdout, re.M))
    assert bool(done.returncode) == bool(failed), done.stdout + done.stderr
    return failed


def test_skips_pass_unless_asked():
    assert failures() == set()


@pytest.mark.parametrize("workers", ["0", "2"])
def test_unlisted_skips_fail(workers):
    assert failures(STRICTLY, "-n", workers) == UNLISTED | {"test_by_mark"}


def test_a_sanitized_build_may_skip_more():
    assert failures(STRICTLY, sanitize="address") == UNLISTED


def test_a_skipped_file_fails():
    assert failures(STRICTLY, "-n", "2",
                    suite="import pytest; pytest.importorskip('absent')") == {"test_made"}


def test_each_listed_reason_is_still_given():
    sources = "".join(path.read_text() for path in ROOT.glob("tests/**/*.py"))
    reasons = {reason for _, reason in Guard(ROOT / "tests/allowed-skips.txt").allowed}
    assert reasons and [reason for reason in reasons if reason not in sources] == []
