"""Runs the cmocka programs of tests/unit."""
import subprocess

import pytest

from support.runner import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(c.stem for c in ROOT.glob("tests/unit/test-*.c")))
def test_unit(name):
    done = subprocess.run([BUILD / "tests/unit" / name], capture_output=True, timeout=120,
                          errors="backslashreplace")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[       OK ]" in done.stdout
    if "[  SKIPPED ]" in done.stdout:
        pytest.skip("some of its cases do not apply here")
