"""The multiplexer, option spelling, help, and the project's own checks."""
import re
import shutil
import subprocess

import pytest

from support.runner import COMMANDS, ROOT


def test_commands_are_listed(perf):
    for text in perf(status=1).stdout, perf("help").stdout, perf("-h").stdout:
        assert re.findall(r"^   (\S+) ", text, re.M) == COMMANDS
    assert perf("--version").stdout == perf("version").stdout
    assert re.match(r"perf version \d+\.\d+", perf("version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_programs_are_told_the_same_options_as_people(perf, command):
    text = perf(command, "-h").stdout
    assert f"perf {command}" in text
    options = re.findall(r"^    (?:-\w, |    )(--[\w-]+)", text, re.M)
    assert perf(command, "--list-opts").stdout.split() == options


@pytest.mark.parametrize("arguments, status, message", [
    (["reprot"], 1, "did you mean 'report'?"),
    (["kmem"], 1, "upstream's command 'kmem' is not supported"),
    (["report", "--stido"], 129, "did you mean '--stdio'?"),
    (["report", "--he"], 129, "ambiguous"),
    (["report", "--gtk"], 129, "--gtk is not supported"),
    (["stat", "--no-repeat"], 129, "--no-repeat is not supported"),
    (["help", "-w", "record"], 129, "-w/--web is not supported"),
    (["report", "-i"], 129, "needs a value"),
    (["report", "--stdio=1"], 129, "takes no value"),
    (["report", "--max-stack", "many"], 129, "'many' is not a whole number"),
    (["record", "-e", "cylces", "true"], 129, "did you mean 'cycles'?"),
])
def test_mistakes_get_one_helpful_line(perf, arguments, status, message):
    done = perf(*arguments, status=status)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_each_command_of_upstream_is_known_or_refused_by_name(perf, upstream):
    lacking = set(upstream("--list-cmds").stdout.split()) - {*COMMANDS, "help"}
    for command in lacking:
        assert f"upstream's command '{command}' is not" in perf(command, status=1).stderr
    assert lacking


def test_spellings_of_options_agree(perf, program):
    perf("record", "-gqoperf.data", program("split.c"), 40)
    expected = perf("report", "-n", "-f", "--no-children", "--sort", "dso", "-g", "none").stdout
    assert "Samples  Shared Object" in expected and "Children" not in expected.split("Tip")[0]
    for spelling in (["-nfsdso", "--no-child", "-gnone"],
                     ["-nfsdso", "--no-children", "--no-call-graph"],
                     ["--sort=dso", "--show-nr", "--children", "--no-children", "--call-g=none",
                      "--no-no-demangle"]):
        assert perf("report", *spelling).stdout == expected


def test_no_call_graph_undoes_an_earlier_g(perf):
    for options, has_stacks in ("-g --no-call-graph", False), ("--no-call-graph -g", True):
        perf("record", "-N", "-o", "perf.data", *options.split(), "true")
        assert ("CALLCHAIN" in perf("evlist", "-v").stdout) == has_stacks


def test_make_names_a_missing_package(workdir):
    shutil.copytree(ROOT / "scripts", "scripts")
    shutil.copy(ROOT / "Makefile", ".")
    (workdir / "scripts/packages").write_text("build\tlibabsent-dev\t<absent/absent.h>\n")
    done = subprocess.run(["make", "BUILD=build", "build/dependencies-found"], capture_output=True,
                          text=True)
    assert done.returncode != 0 and "sudo apt-get install libabsent-dev" in done.stderr


@pytest.mark.parametrize("command", ["report", "script"])
def test_a_cpu_that_the_machine_lacked_is_an_error(perf, command):
    perf("record", "-o", "perf.data", "--sample-cpu", "true")
    perf(command, "--no-itrace", "-C", 0)
    assert "without a CPU 9999" in perf(command, "-C", 9999, status=255).stderr
