"""perf compare --git and --bisect. The threshold is one that no noise reaches."""
import json
import re
import shutil
import signal
from pathlib import Path

import pytest

from support.recorder import wait_until
from support.repositories import SLOW, USUAL, Repository, with_program

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
COMPARE = ("compare", "--duet", "-e", "cpu-clock:u", "--threshold", 100, "-r", 8)
BENCHMARK = ("--build", "make", "./app 20")
BURN = "i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done"


@pytest.fixture
def repository(perf, workdir):
    (workdir / "tmp").mkdir()
    perf.env["TMPDIR"] = f"{workdir}/tmp"
    made = with_program("project")
    yield made
    assert not list((workdir / "tmp").iterdir())
    assert len(made.git("worktree", "list").splitlines()) == 1


def test_the_working_tree_is_compared_and_left_as_it_was(perf, repository):
    (repository.path / "settings").write_text(SLOW)
    (repository.path / "app").write_text("a stale build")
    hook = repository.path / ".git/hooks/post-checkout"
    hook.write_text(f"#!/bin/sh\ntouch {repository.path}/hooked\n")
    hook.chmod(0o755)
    before = repository.snapshot()
    done = perf(*COMPARE, "--git", "HEAD", *BENCHMARK, cwd=repository.path, status=1)
    assert re.match(r"Slower: .* in light", done.stdout)
    assert repository.snapshot() == before


def test_each_side_has_its_files_in_the_same_folder(perf, repository, workdir):
    library = Repository("library")
    library.commit("Start", version="1")
    repository.git("submodule", "-q", "add", str(library.path), "inner/library")
    repository.commit("Add", **{"inner/gone": ""})
    inner = repository.path / "inner"
    (inner / "gone").unlink()
    (inner / "library/version").write_text("2")
    (inner / "added").symlink_to("library/version")
    (inner / "app").write_text("ignored")
    perf(*COMPARE, "--git", "main", f'echo * $(cat library/version) "$PERF_ORIGIN" '
         f">{workdir}/$PERF_SIDE; {BURN}", cwd=inner, status=None)
    assert Path("old").read_text() == f"gone library 1 {inner}\n"
    assert Path("new").read_text() == f"added library 2 {inner}\n"


def test_links_git_and_new_folders_work_in_the_copy(perf, repository, workdir):
    Path("outside").write_text("data\n")
    (repository.path / "own").symlink_to(repository.path / "settings")
    (repository.path / "far").symlink_to("../outside")
    repository.commit("Link")
    repository.git("mv", "Makefile", "renamed")
    (repository.path / "build").mkdir()
    Repository(repository.path / "unborn")
    build = f"cd ..; echo changed >own; (cat far settings; git ls-files) >{workdir}/$PERF_SIDE"
    perf(*COMPARE, "--git", "HEAD", "--build", build, BURN, cwd=repository.path / "build",
         status=None)
    assert (repository.path / "settings").read_text() == USUAL
    old, new = (Path(side).read_text().split() for side in ("old", "new"))
    assert old[:2] == new[:2] == ["data", "changed"]
    assert (set(old) - set(new), set(new) - set(old)) == ({"Makefile"}, {"renamed"})


def test_bisect_leaves_out_commits_from_before_the_revision_was_merged(perf, repository):
    repository.commit("Be slow", settings=SLOW)
    repository.git("checkout", "-q", "-b", "feature")
    for number in range(4):
        repository.commit(f"Change {number}")
    repository.git("checkout", "-q", "main")
    repository.commit("Be fast", settings=USUAL)
    repository.git("checkout", "-q", "feature")
    repository.git("merge", "-q", "--no-edit", "main")
    culprit = repository.commit("Be slow again", settings=SLOW)
    done = perf(*COMPARE, "--git", "main", "--bisect", "--json", *BENCHMARK, cwd=repository.path,
                status=1)
    assert [each["commit"] for each in json.loads(done.stdout)["suspects"]] == [culprit]


def test_bisect_skips_what_does_not_build_and_names_the_function(perf, repository):
    history = [USUAL, USUAL, "-no-such-flag", USUAL, SLOW, SLOW]
    commits = [repository.commit(f"Change {n}", settings=text) for n, text in enumerate(history)]
    repository.git("tag", "base", "HEAD~6")
    before = repository.snapshot()
    done = perf(*COMPARE, "--git", "base", "--bisect", *BENCHMARK, cwd=repository.path, status=1)
    assert re.match(rf"The first slow commit:\n.*\n  {commits[4][:12]} +slower  Change 4\n\n"
                    r"Slower: .* in light", done.stdout)
    assert f"{commits[2][:12]}: does not build" in done.stderr
    assert repository.snapshot() == before


def test_bisect_lists_all_suspects_when_it_cannot_tell_them_apart(perf, repository):
    broken = repository.commit("Break", settings="-no-such-flag")
    (repository.path / "settings").write_text(SLOW)
    done = perf(*COMPARE, "--git", "HEAD~", "--bisect", "--json", *BENCHMARK, cwd=repository.path,
                status=1)
    assert [(each["commit"], each["skipped"]) for each in json.loads(done.stdout)["suspects"]] == [
        (broken, "does not build"), (None, None)]


@pytest.mark.parametrize("arguments, message", [
    (["--git", "nothing", "true"], "no commit 'nothing'"),
    (["--git", "--all", "true"], "no commit '--all'"),
    (["--git", "HEAD", "--build", "echo why; false", "true"], "| why"),
    (["--git", "HEAD", "a", "b"], "one command"),
    (["--build", "make", "a", "b"], "need --git"), (["--bisect", "a", "b"], "need --git"),
    (["--git", "HEAD", "--bisect", "-o", "kept", "a"], "--bisect cannot")])
def test_mistakes_are_named(perf, repository, arguments, message):
    assert message in perf("compare", *arguments, cwd=repository.path, status=2).stderr


def test_a_folder_outside_git_is_refused(perf, workdir):
    done = perf("compare", "--git", "HEAD", "true", status=2,
                env={"GIT_CEILING_DIRECTORIES": str(workdir.parent)})
    assert "not a git repository" in done.stderr


def test_an_interrupted_build_leaves_nothing(perf, repository, workdir):
    process = perf.start("compare", "--git", "HEAD", "--build",
                         f"touch {workdir}/building; sleep 1000", "true", cwd=repository.path)
    wait_until(Path("building").exists)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == -signal.SIGINT
