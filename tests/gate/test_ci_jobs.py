"""Runs the shell steps of the jobs in regressions.md, as their services would."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.repositories import SLOW, USUAL, Repository, with_program
from support.runner import PERF, ROOT

yaml = pytest.importorskip("yaml")
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
GITHUB, GITLAB = map(yaml.safe_load, re.findall(
    r"```yaml\n(.*?)```", (ROOT / "Documentation/regressions.md").read_text(), re.S))
SUITE = "[split]\ncommand = ./app 20\nthreshold = 100\n"
CASES = pytest.mark.parametrize("settings, passes, verdict", [
    (USUAL, True, "1 not slower"), (SLOW, False, "1 slower")])


@pytest.fixture
def runner(perf, workdir):
    """Its variables. What would change this machine, or take minutes to build, is a stand-in."""
    source = Repository("source")
    (source.path / "scripts").mkdir()
    Path("bin").mkdir()
    for path in source.path / "scripts/install-packages", Path("bin/sudo"), Path("bin/apt-get"):
        path.write_text(f'#!/bin/sh\necho "$(basename "$0") $*" >>{workdir}/asked\n')
        path.chmod(0o755)
    source.commit("Start", Makefile=f"perf:\n\tln -s {PERF} perf\n")
    Path("temp").mkdir()
    return {**perf.env, "PATH": f"{workdir}/bin:{perf.env['PATH']}",
            "PERF_SOURCE": source.path.as_uri(),
            "TMPDIR": f"{workdir}/temp"}


def proposed_change(settings):
    repository = with_program("project")
    base = repository.commit("Add a suite", **{"benchmarks.ini": SUITE})
    repository.commit("Change", settings=settings)
    return repository.path, base


@CASES
def test_github_actions(runner, workdir, settings, passes, verdict):
    path, base = proposed_change(settings)
    known = {"${{ vars.PERF_SOURCE }}": runner.pop("PERF_SOURCE"),
             "${{ github.event.pull_request.base.sha }}": base}
    runner.update(RUNNER_TEMP=runner["TMPDIR"], GITHUB_PATH=f"{workdir}/path",
                  GITHUB_STEP_SUMMARY=f"{workdir}/summary")
    statuses = []
    for step in GITHUB["jobs"]["speed"]["steps"]:
        if "run" in step:
            env = {name: known[value] for name, value in step.get("env", {}).items()}
            statuses.append(subprocess.run(["bash", "-e", "-c", step["run"]], cwd=path,
                                           env={**runner, **env}).returncode)
            runner["PATH"] = ":".join([*Path("path").read_text().split(), runner["PATH"]])
    assert statuses == [0, 0 if passes else 1]
    assert verdict in Path("summary").read_text()
    assert "sudo sysctl kernel.perf_event_paranoid=1" in Path("asked").read_text()


@CASES
def test_gitlab(runner, settings, passes, verdict):
    path, base = proposed_change(settings)
    job = GITLAB["speed"]
    script = "\n".join([*job["before_script"], *job["script"]])
    done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], cwd=path,
                          env={**runner, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
    assert done.returncode == (0 if passes else 1)
    [page] = job["artifacts"]["paths"]
    assert verdict in (path / page).read_text()
