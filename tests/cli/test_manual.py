"""The manual pages: how they are found, how they read, and that they agree with -h."""
import gzip
import re
import shutil
import subprocess

import pytest

from support.runner import BUILD, COMMANDS, PERF, ROOT
from support.terminal import in_terminal

pytestmark = pytest.mark.skipif(not (shutil.which("man") and shutil.which("lowdown")),
                                reason="man or lowdown is not installed")
SOURCES = sorted(path.stem for path in ROOT.glob("Documentation/*.md"))
LONG_OPTION = r"(?<![\w-])--[a-zA-Z][\w-]*"


def page_of(source):
    is_command = source == "perf" or source.startswith("perf-")
    return BUILD / "man" / (f"man1/{source}.1" if is_command else f"man7/perf-{source}.7")


def rendered(source, width=2000):
    done = subprocess.run(
        ["groff", "-man", "-Kutf8", "-Tutf8", "-P-cbou", f"-rLL={width}n", "-wall",
         page_of(source)], capture_output=True, encoding="utf-8", check=True)
    return done.stdout, done.stderr


def described(perf, *words):
    lines = [line.split("\t") for line in perf(*words, "--describe-opts").stdout.splitlines()]
    return [line[2:4] for line in lines if line[0] == "option"]


def subcommands(perf, command):
    lines = perf("--complete", command, "").stdout.splitlines()[1:]
    return [line.split("\t")[0] for line in lines]


def positive(name):
    return name.replace("--no-", "--")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_page(perf, command):
    page, _ = rendered(f"perf-{command}")
    # A subcommand may be another command in disguise, whose page has its options.
    asked = [[]] + [[word] for word in subcommands(perf, command)]
    helps = [perf(command, *words, "-h").stdout for words in asked]
    helps = [text for text in helps if f"Usage: perf {command}" in text]
    assert helps
    in_page = {positive(name) for name in re.findall(LONG_OPTION, page)}
    options = re.findall(r"^    (?:-\w, |    )(--[\w-]+)", "".join(helps), re.M)
    assert [name for name in options if positive(name) not in in_page] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_in_the_page_exists(perf, command):
    options = described(perf, command)
    for word in subcommands(perf, command):
        options += described(perf, command, word)
    page, _ = rendered(f"perf-{command}")
    page = re.sub(r"^DIFFERENCES FROM UPSTREAM\n(?: .*\n|\n)*", "", page, flags=re.M)
    tags = "\n".join(re.findall(r"^ {7}(-.*)\n {8,}\S", page, re.M))
    names = {positive(f"--{name}") for _, name in options}
    assert [name for name in re.findall(LONG_OPTION, tags) if positive(name) not in names] == []
    pairs = re.findall(r"(?<![\w-])-(\w), --([\w-]+)", tags)
    named = {(letter, positive(f"--{name}")) for letter, name in options}
    assert [(letter, name) for letter, name in pairs
            if (letter, positive(f"--{name}")) not in named and (letter, "--") not in named] == []


def test_global_options_are_in_the_main_page(perf):
    page, _ = rendered("perf")
    assert [name for name in perf("--list-opts").stdout.split() if name not in page] == []
    assert re.findall(r"^ {7}perf-(\S+)\(1\)$", page, re.M) == COMMANDS


@pytest.mark.parametrize("source", SOURCES)
def test_a_page_is_well_formed(source):
    page, warnings = rendered(source, width=78)
    assert warnings == ""
    assert re.search(rf"^NAME\n +{page_of(source).stem} - \w", page, re.M)
    assert not re.search(r"\]\(|\.md>|\|---|\*\*perf", page)
    for name, section in re.findall(r"\b(perf[a-z-]*)\(([17])\)", rendered(source)[0]):
        assert (BUILD / f"man/man{section}/{name}.{section}").exists()

    def words(text):
        return set(re.findall(r"[a-z]{4,}", text.lower()))

    text = (ROOT / f"Documentation/{source}.md").read_text()
    text = re.sub(r"^\|.*\n\|[-:| ]+$|^!\[.*|\]\([^)]*\)|^```.*|^    perf .*\[.*", "", text,
                  flags=re.M)
    assert words(text) - words(page) == set()


def test_help_shows_our_page(perf):
    text = perf("help", "record").stdout
    assert "perf-record - Run a command" in text and re.search(r"^perf-fast \d", text, re.M)
    assert perf("help", "-m", "perf-record").stdout == text
    assert perf("help", "-a").stdout == perf("help").stdout
    assert "perf-stacks - Call stacks" in perf("help", "stacks").stdout
    assert "did you mean 'record'?" in perf("help", "recrod", status=1).stderr


def test_long_help_is_the_page_only_on_a_terminal(perf):
    assert perf("record", "--help").stdout == perf("record", "-h").stdout
    with in_terminal(perf, "--no-pager", "version", "--help", size=(80, 60)) as terminal:
        terminal.wait_for(r"perf-version - Print the version")
        assert terminal.wait_for_exit() == 0


def test_without_man_the_options_are_listed(perf):
    no_man = {"PATH": "/nonexistent"}
    assert perf("help", "record", env=no_man).stdout == perf("record", "-h").stdout
    assert "cannot run man" in perf("help", "stacks", env=no_man, status=1).stderr


def test_another_perfs_page_is_never_shown(perf, workdir):
    (workdir / "usr/bin").mkdir(parents=True)
    (workdir / "usr/share/man/man1").mkdir(parents=True)
    perf.path = shutil.copy(PERF, workdir / "usr/bin")
    page = workdir / "usr/share/man/man1/perf-record.1.gz"
    page.write_bytes(gzip.compress(b".TH PERF-RECORD 1\n.SH NAME\nperf-record \\- theirs\n"))
    assert perf("help", "record").stdout == perf("record", "-h").stdout
    assert "no manual pages" in perf("help", "stacks", status=1).stderr
    page.write_bytes(gzip.compress(page_of("perf-record").read_bytes()))
    assert "PERF-RECORD(1)" in perf("help", "record").stdout


def test_the_table_of_what_is_lacking_is_current(perf):
    page = (ROOT / "Documentation/compatibility.md").read_text()
    assert page[page.index("| Of | Kind | Lacking |"):] == perf("help", "--lacking").stdout, (
        "run 'make manual-tables'")
