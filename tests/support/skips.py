"""Turns a skip into a failure, unless a list allows that test to skip for that reason."""
import re
from fnmatch import fnmatchcase

import pytest

from support.runner import SANITIZED


class Guard:
    def __init__(self, path):
        self.path = path
        rows = [line.split(None, 2) for line in path.read_text().splitlines()
                if line.strip() and not line.startswith("#")]
        applies = {"any": True, "sanitized": SANITIZED}
        self.allowed = [(tests, reason) for build, tests, reason in rows if applies[build]]

    def judge(self, report):
        if not report.skipped:
            return
        expected_failure = vars(report).pop("wasxfail", None) is not None
        reason = "xfail" if expected_failure else report.longrepr[2].removeprefix("Skipped: ")
        name = re.sub(r"^[^:]*/", "", report.nodeid)
        if not any(fnmatchcase(name, tests) and reason.startswith(listed)
                   for tests, listed in self.allowed):
            report.outcome = "failed"
            report.longrepr = f"skipped, which {self.path} does not allow: {reason}"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self):
        self.judge((yield).get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self):
        self.judge((yield).get_result())
