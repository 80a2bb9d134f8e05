"""Completion: what the binary offers, and what bash and zsh make of it."""
import shutil

import pytest

from support.runner import COMMANDS, PERF, ROOT, Runner
from support.terminal import in_terminal


def complete(perf, *words):
    head, *lines = perf("--complete", *words).stdout.splitlines()
    return head.split("\t"), [line.split("\t")[0] for line in lines]


@pytest.mark.parametrize("words, kind, kept, candidates", [
    (["rec"], "words", "", ["record"]),
    (["--no-pager", "--buildid-dir", "x", "fla"], "words", "", ["flamegraph"]),
    (["--no-pag"], "words", "", ["--no-pager", "--no-paginate"]),
    (["data", ""], "words", "", ["repair", "convert"]),
    (["kvm", "--host", "re"], "words", "", ["record", "report"]),
    (["kvm", "report", "--hierar"], "words", "", ["--hierarchy"]),
    (["report", "--no-chi"], "words", "", ["--no-children"]),
    (["report", "--sort=comm,srcf"], "words", "--sort=comm,", ["srcfile"]),
    (["report", "-nsdso,srcf"], "words", "-nsdso,", ["srcfile"]),
    (["report", "--sor", "+srcf"], "words", "+", ["srcfile"]),
    (["report", "--percentage", ""], "words", "", ["relative", "absolute"]),
    (["export", "--format", ""], "words", "",
     ["folded", "pprof", "speedscope", "firefox", "perfetto"]),
    (["diff", "-c", ""], "words", "", ["delta-abs", "delta", "ratio", "wdiff"]),
    (["sched", "latency", "-s", "avg,"], "words", "avg,",
     ["avg", "max", "switch", "runtime", "pid"]),
    (["mem", "-t", "load,s"], "words", "load,", ["store"]),
    (["mem", "report", "--hi"], "words", "", ["--hide-unresolved", "--hierarchy"]),
    (["mem", "report", "--sort", "srcf"], "words", "", ["srcfile"]),
    (["report", "--max-stack", ""], "words", "", []),
    (["script", "-F", "+pid,-symo"], "words", "+pid,-", ["symoff"]),
    (["stat", "-e", "{cs,task-"], "words", "{cs,", ["task-clock"]),
    (["record", "-F", ""], "words", "", ["max"]),
    (["record", "--call-graph", "d"], "words", "", ["dwarf"]),
    (["report", "-i", "pe"], "files", "", []),
    (["report", "--symfs=/"], "folders", "--symfs=", []),
    (["record", "-u", ""], "users", "", []),
    (["record", "-z", "-e", "cs", "l"], "program", "5", []),
    (["stat", "ls", "-e", "task-"], "program", "2", []),
    (["flamegraph", "--", "ls", "--"], "program", "3", []),
    (["nonsense", "--"], "words", "", []),
])
def test_what_is_offered(perf, words, kind, kept, candidates):
    assert complete(perf, *words) == ([kind, kept], candidates)


@pytest.mark.parametrize("command", COMMANDS)
def test_options_are_those_of_the_command(perf, command):
    assert complete(perf, command, "--")[1] == perf(command, "--list-opts").stdout.split()


def test_every_command_is_offered(perf):
    assert complete(perf, "")[1] == [*COMMANDS, "help"]


def test_offered_values_are_accepted(perf):
    for mode in complete(perf, "record", "--call-graph", "")[1]:
        perf("record", "--dry-run", "--call-graph", mode, "true")
    perf("record", "-o", "perf.data", "true")
    for kind in complete(perf, "annotate", "--percent-type", "")[1]:
        perf("annotate", "--percent-type", kind, "-h")
    keys = complete(perf, "report", "-s", "")[1]
    assert {"comm", "overhead", "symbol_from"} <= set(keys)
    assert [key for key in keys if "unknown" in perf("report", "-s", key, status=None).stderr] == []


def test_completing_runs_nothing(perf, workdir):
    complete(perf, "record", "-o", "out.data", "touch", "ran", "")
    complete(perf, "config", "report.children=false", "")
    assert list(workdir.iterdir()) == []


SETUPS = {
    "bash": f"source {ROOT}/packaging/perf.bash",
    "bash-completion": "source /usr/share/bash-completion/bash_completion; "
                       f"source {ROOT}/packaging/perf.bash",
    "zsh": "fpath=($PWD/functions $fpath); autoload compinit; compinit -uD; bindkey -e",
}
TYPED = [
    ("perf flam\t", "perf flamegraph "),
    ("perf report --hierar\t", "perf report --hierarchy "),
    ("perf report --sort=comm,srcf\t", "perf report --sort=comm,srcfile "),
    ("perf script -F sw:comm,symo\t", "perf script -F sw:comm,symoff "),
    ("perf stat -e cs:u,task-\t", "perf stat -e cs:u,task-clock "),
    ("perf stat -e 'cs,task-\t", "perf stat -e 'cs,task-clock' "),
    ("perf report -i two\t", "perf report -i two\\ words.data "),
    ("perf report --input=two\t", "perf report --input=two\\ words.data "),
    ("perf report --symfs fu\t", "perf report --symfs functions/"),
    ("perf record --freq=9 sha256s\t", "perf record --freq=9 sha256sum "),
    ("perf record cat two\t", "perf record cat two\\ words.data "),
    ("perf stat perf rep\t", "perf stat perf report "),
]


@pytest.mark.parametrize("setup", SETUPS)
def test_in_a_shell(workdir, setup):
    name = setup.split("-")[0]
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    (workdir / "functions").mkdir()
    shutil.copy(ROOT / "packaging/perf.zsh", workdir / "functions/_perf")
    (workdir / "two words.data").touch()
    (workdir / "setup").write_text(f"{SETUPS[setup]}\nPS1='> '\n")
    shell = Runner(shutil.which(name), workdir)
    with in_terminal(shell, "-f" if name == "zsh" else "--norc",
                     env={"PATH": f"{PERF.parent}:/usr/bin:/bin"}) as terminal:
        terminal.type("source ./setup; clear\n")
        terminal.wait_for(r"\A>")
        # Only bash-completion knows how to hand the rest of a line to another program.
        for typed, completed in TYPED[:-1] if setup == "bash" else TYPED:
            terminal.type(f"{typed}%")
            assert terminal.wait_for("%").strip() == f"> {completed}%"
            terminal.press("C-u")
            terminal.wait_for(r"\A>", without="%")
