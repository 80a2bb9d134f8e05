"""The attr suite passes for both tools, and fails when it should."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.recorder import fake_pmu
from support.runner import ROOT

CASES = ROOT / "tests/attr"


def run_suite(tool, env, folder=CASES, glob="test*"):
    return subprocess.run(
        [sys.executable, ROOT / "tests/attr.py", "-d", folder, "-p", tool.path, "-v", "-t", glob],
        env={**tool.env, **env}, capture_output=True, text=True)


def cases_that(word, done):
    return [Path(path).name for path in re.findall(rf"^{word} +'(.*)'$", done.stderr, re.M)]


def unsupported(tool, env, glob="test*"):
    done = run_suite(tool, env, glob=glob)
    assert done.returncode == 0 and cases_that("running", done), done.stdout + done.stderr
    return cases_that("unsupp", done)


def test_ours_passes_every_case(perf, program):
    done = run_suite(perf, fake_pmu(program))
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(cases_that("running", done)) == 35 == done.stderr.count("\n"), done.stderr


def test_ours_passes_on_this_machines_own_events(perf):
    has_cycles = "<not supported>" not in perf("stat", "-x,", "-e", "cycles", "true").stderr
    # Neither glob takes in the C0 cases, which would watch a whole CPU.
    refused = unsupported(perf, {}, "test-record-[!C]*") + unsupported(perf, {}, "test-stat-[!C]*")
    needs_pmu = "branch|cache|sampling" if has_cycles else "branch|group"
    assert [name for name in refused if not re.search(needs_pmu, name)] == []


def test_upstream_passes_but_for_libpfm(upstream, program):
    if os.geteuid():
        pytest.skip("upstream's call graph cases need root")
    Path(".perfconfig").write_text("[record]\nbuild-id = skip\n")
    env = fake_pmu(program)
    # Upstream's stat sometimes loses the exit status of a command that ends at once.
    assert [name for name in unsupported(upstream, env)
            if "-stat-" not in name or all(unsupported(upstream, env, name) for _ in range(20))
            ] == ["test-record-pfm-period"]


@pytest.mark.parametrize("case, right, wrong, failure, detail", [
    ("record-no-inherit", "-i ", "", "match", "expected inherit=0, got 1"),
    ("record-graph-fp", "=295", "=263", "match", "expected sample_type=263, got 295"),
    ("record-branch-filter-any_ret", "-j any_ret", "-j any_call", "match",
     "expected branch_sample_type=32, got 16"),
    ("stat-basic", "-e cycles", "-e cycles,branches", "match", "expected config=0, got 4"),
    ("record-group1", "group_fd=1", "group_fd=-1", "group", "different leaders"),
    ("stat-group1", "group_fd=1", "group_fd=2", "group", "different leaders"),
])
def test_a_wrong_attr_fails(perf, program, case, right, wrong, failure, detail):
    path = Path(shutil.copytree(CASES, "cases")) / f"test-{case}"
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    done = run_suite(perf, fake_pmu(program), "cases", path.name)
    assert (done.returncode, done.stdout) == (255, f"FAILED '{path}' - {failure} failure\n")
    assert detail in done.stderr


@pytest.mark.parametrize("config, status, text", [
    ("ret = 7", 0, "unsupp  'test-x'"),
    ("ret = 7\ntest_ret = true", 255, "perf exited with 0"),
    ("ret = 0|7", 255, "the test expects no event"),
    ("arch = pdp11", 0, "skipped ["),
    (f"arch = !pdp11,{os.uname().machine}", 0, "skipped ["),
    ("kernel_since = 999.1", 0, "skipped [kernel before 999.1]"),
    ("kernel_until = 2.6", 0, "skipped [kernel 2.6 or later]"),
    ("[event:absent]", 255, "cannot read absent"),
    ("[event]\ntype=1", 255, "[event] lacks cpu, flags, size"),
])
def test_runner_follows_the_config(perf, config, status, text):
    Path("test-x").write_text(f"[config]\ncommand = stat\nargs = -e cs true\n{config}\n")
    done = run_suite(perf, {}, ".", "test-x")
    assert done.returncode == status and text in done.stdout + done.stderr


def test_a_glob_without_cases_fails(perf):
    assert run_suite(perf, {}, glob="absent*").returncode == 255


def test_hook_that_cannot_write_ends_perf(perf):
    done = perf("stat", "-e", "cs", "true", env={"PERF_TEST_ATTR": "absent"}, status=128)
    assert done.stderr == ("test attr - failed to open event file: No such file or directory\n"
                           "test attr FAILED\n")
