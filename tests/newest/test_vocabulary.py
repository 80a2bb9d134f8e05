"""Every word that perf 6.1 or 7 knows is taken or refused by name, and no refusal is stale."""
import re

import pytest

from support import examples
from support.runner import COMMANDS

REFUSED = re.compile(r"upstream's .* is not supported|has no opposite")
# It ends the parsing, so nothing runs. An option that needs a value takes the first.
DESCRIBE = ["--describe-opts"] * 2
OPTION = re.compile(r"^    (?:-(\w)\b(?:, --([\w-]+))?|    --([\w-]+))", re.M)
# What follows these is a script's name, and upstream's archive is a script without a list.
WITHOUT_OPTIONS = {("script", "record"), ("script", "report"), ("archive",)}


@pytest.fixture(params=["upstream", "newest"])
def other(request):
    return request.getfixturevalue(request.param)


def said(tool, *words):
    done = tool(*words, status=None)
    return done.stdout + done.stderr


def is_refused(perf, *words):
    return bool(REFUSED.search(perf(*words, *DESCRIBE, status=None).stderr))


def their_options(other, words):
    """Pairs of a letter and a name, either of which may be empty."""
    pairs = {(letter, name or alone)
             for letter, name, alone in OPTION.findall(said(other, *words, "-h"))}
    listed = re.findall(r"--([\w-]+) ", other(*words, "--list-opts", status=None).stdout)
    return pairs | {("", name) for name in listed if name not in {name for _, name in pairs}}


def our_options(perf, words):
    lines = [line.split("\t") for line in said(perf, *words, *DESCRIBE).splitlines()]
    return {(line[2], line[3]) for line in lines if line[0] == "option"}


def positive(name):
    return name.removeprefix("no-")


def option_gaps(perf, other, words):
    # A subcommand may pass on what it does not know, and its usage then says to whom.
    takers = [words, *([name] for name in re.findall(
        r"^usage\t.*<options of (\w+)>", said(perf, *words, *DESCRIBE), re.M))]
    ours = {("h", "help"), ("", "list-opts")}.union(*(our_options(perf, each) for each in takers))
    names = {positive(name) for _, name in ours}
    theirs = their_options(other, words)
    if words == ("mem", "record"):  # perf 6.1 lists those of "mem report" there too.
        theirs -= their_options(other, ["mem"])

    def is_lacking(option):
        return any(is_refused(perf, *each, option) for each in takers)

    for letter, name in sorted(theirs):
        if name and positive(name) not in names and not is_lacking(f"--{name}"):
            yield f"--{name}"
        meanings = {positive(our_name) for our_letter, our_name in ours if our_letter == letter}
        if letter and not meanings and not is_lacking(f"-{letter}"):
            yield f"-{letter}"
        elif (letter and name and meanings and not meanings & {positive(name), ""}
              and not is_lacking(f"-{letter}")):
            yield f"-{letter} is not --{name}"


def subcommands(other, command):
    if (command,) in WITHOUT_OPTIONS:
        return []
    listed = other(command, "--list-cmds", status=None).stdout
    return listed.split() if re.fullmatch(r"([\w-]+ )+\n?", listed) else []


def test_commands_subcommands_and_options(perf, other):
    gaps = {}
    for command in ["", *other("--list-cmds").stdout.split()]:
        if command not in {*COMMANDS, "", "help"}:
            gaps[command] = [] if is_refused(perf, command) else ["the command"]
            continue
        forms = [(command, word) for word in subcommands(other, command)] if command else []
        for words in [(command,) if command else (), *forms]:
            if words in WITHOUT_OPTIONS or is_refused(perf, *words):
                continue
            if "unknown" in perf(*words, *DESCRIBE, status=None).stderr:
                gaps[" ".join(words)] = ["the subcommand"]
            else:
                gaps[" ".join(words)] = list(option_gaps(perf, other, words))
    assert len(gaps) > 50
    assert [f"perf {words}: {', '.join(found)}" for words, found in gaps.items() if found] == []


def is_unknown(perf, *words):
    return "unknown" in perf(*words, status=None).stderr


def test_sort_keys(perf, other):
    examples.two_events().write()
    text = said(other, "report", "-h")
    for option, heading in ("-s", r"sort by key\(s\):"), ("-F", r"output field\(s\):"):
        keys = set(re.search(rf"{heading}(.*?)\n    -", text, re.S)[1].split())
        assert len(keys) > 5
        assert sorted(key for key in keys if is_unknown(perf, "report", option, key)) == []


def test_script_fields(perf, other):
    examples.two_events().write()
    fields = re.search(r" Fields: (\S+)", said(other, "script", "-h"))[1].split(",")
    assert len(fields) > 30
    assert [field for field in fields if is_unknown(perf, "script", "-F", field)] == []


def test_nothing_in_the_table_is_supported(perf):
    examples.two_events().write()
    ways = {"command": [], "subcommand": [], "option": [], "sort key": ["-s"], "field": ["-F"]}
    rows = re.findall(r"^\| `(.*?)` \| (.*?) \| (.*?) \|", perf("help", "--lacking").stdout, re.M)
    taken = []
    for command, kind, cell in rows:
        words = [] if command == "perf" else command.split()
        for name in re.split("`, `|/", cell.strip("`")) if kind in ways else []:
            end = [] if ways[kind] else DESCRIBE
            if not REFUSED.search(perf(*words, *ways[kind], name, *end, status=None).stderr):
                taken.append(f"{command} {name}")
    assert len(rows) > 50 and taken == []
