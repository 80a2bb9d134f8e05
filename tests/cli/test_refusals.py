"""A request that cannot be met gets one line with the cause, and runs and writes nothing."""
import os
import re
import shlex
import shutil

import pytest

from support import examples, perfdata as p

USAGE, FAILED, NO_VERDICT = 129, 255, 2

# RUN stands for a workload.
REFUSALS = [
    ("annotate --tui --stdio", USAGE, "--tui cannot be used with --stdio"),
    ("annotate --stdio-color=sometimes", USAGE, "'sometimes' is not always, never or auto"),
    ("archive a b", USAGE, "one file at a time"),
    ("archive --unpack absent", 1, "cannot read absent: No such file"),
    ("compare --prepare a --prepare b --prepare c true true", NO_VERDICT, "or once for each"),
    ("compare --html - true true", NO_VERDICT, "--html needs a file"),
    ("compare -o '' true true", NO_VERDICT, "the folder for the runs has no name"),
    ("compare -o perf.data true true", NO_VERDICT, "cannot create perf.data/old: Not a dir"),
    ("config --user --system a.b", USAGE, "choose one of --user and --system"),
    ("config --list a.b", USAGE, "--list takes no names"),
    ("diff -o x perf.data perf.data", USAGE, "'x' is not the number of a file"),
    ("doctor x", USAGE, "unexpected argument 'x'"),
    ("version x", USAGE, "unexpected argument 'x'"),
    ("flamegraph --keep - RUN", USAGE, "--keep needs a file of its own"),
    ("probe --cache -d a", USAGE, "--cache is supported only with -l"),
    ("mem report -T", USAGE, "-T/--type-profile is not supported"),
    ("check feature", USAGE, "name a feature"),
    ("kallsyms", USAGE, "name a symbol"),
    ("test -r 0", USAGE, "-r takes 1 to"),
    ("test -w noplop", FAILED, "did you mean 'noploop'?"),
    ("test -w traploop", FAILED, "'-w traploop' is not supported"),
    ("test -w noploop soon", FAILED, "'soon' is not a number of seconds"),
    ("test -w noploop 0 2", FAILED, "noploop has no use for '2'"),
    ("test -w thloop 0 0", FAILED, "thloop takes 1 to 4096 threads"),
    ("data convert --to-json perf.data -f", FAILED, "recording"),
    ("data convert --to-json split", FAILED, "split exists; give --force"),
    ("data repair -o out --time 1,2", USAGE, "are for 'perf data convert'"),
    ("inject -i perf.data -o out --convert-callchain", FAILED, "has no copies of stacks"),
    ("inject -B --mmap2-buildid-all", USAGE, "-B drops mappings"),
    ("mem report -D x", USAGE, "unexpected argument 'x'"),
    ("results a b", USAGE, "name one folder of results"),

    ("probe", USAGE, "name a function to probe"),
    ("probe -x ./split -L main -F", USAGE, "-L and -F cannot be used together"),
    ("probe -x ./split -L main -L light", USAGE, "-L takes one range"),
    ("probe -x ./split -q -v -F", USAGE, "-q and -v cannot be used together"),
    ("probe -x ./split -D main -x ./other", USAGE, "no probe follows './other'"),
    ("probe -x ./split -D main%call", USAGE, "only 'return' can follow '%'"),
    ("probe -x ./split -D main:x", USAGE, "'x' is not a line number"),
    ("probe -x ./split -D 0x10+4", USAGE, "an address is a hexadecimal number alone"),
    ("probe -x ./split -L main:9-2", FAILED, "FIRST, FIRST-LAST or FIRST+COUNT, in order"),
    ("probe -x ./split -V main%return", FAILED, "-V takes a place alone"),
    ("probe -x ./absent -F", FAILED, "cannot find ./absent"),
    ("probe -x ./perf.data -F", FAILED, "is not an ELF program or shared library"),
    ("probe -x ./split -D 0x7fffffff", FAILED, "it is not in the code of"),
    ("probe -x ./split -D 'main argc->x'", FAILED, "'argc' is not a pointer"),
    ("probe -x ./split -D 'main argv[x]'", FAILED, "an index must be a number"),
    ("probe -x ./split -D 'main argv+1'", FAILED, "only '.', '->' and '[NUMBER]' can follow"),

    ("record -F fast RUN", USAGE, "'fast' is not a number of samples a second"),
    ("record -c 0 RUN", USAGE, "'0' is not a positive number of events"),
    ("record -z99 RUN", USAGE, "'99' is not a level from 0 to 22"),
    ("record --call-graph fp,x RUN", USAGE, "'x' is not a number of frames"),
    ("record --call-graph lbr,8 RUN", USAGE, "the mode 'lbr' takes no size"),
    ("record --call-graph dwarf,0 RUN", USAGE, "'0' is not a size from 1 to 65528"),
    ("record -j '' RUN", USAGE, "the list of branch filters is empty"),
    ("record -k 99999 RUN", USAGE, "there is no clock 99999"),
    ("record --filter x RUN", USAGE, "it must follow the -e"),
    ("record -e cs --filter x RUN", USAGE, "'cs' is not a tracepoint"),
    ("record -e '' RUN", USAGE, "no event is named"),
    ("record -r x RUN", USAGE, "'x' is not a whole number"),
    ("record --pfm-events {{a}} RUN", USAGE, "groups cannot nest"),
    ("record --pfm-events } RUN", USAGE, "'}' ends no group"),
    ("record -o out -e cs/call-graph=auto/ RUN", FAILED, "auto is for all events"),
    ("record -o out --control fd:x RUN", FAILED, "'x' is not a file descriptor"),
    ("record -o out --control fd:1 RUN", FAILED, "descriptor 1 is not open for reading"),
    ("record -o out -r 1000 RUN", FAILED, "cannot take real-time priority 1000"),

    ("report --parent (", FAILED, "'(' is not a regular expression"),
    ("report --samples-of nobody", USAGE, "'nobody' is not host, guest or both"),
    ("report --time 1%/x", FAILED, "'1%/x' is not a slice"),
    ("report --time 10%/2", FAILED, "does not say when its samples begin and end"),
    ("report --time 1,x", FAILED, "'1,x' is not START,STOP"),
    ("report --time ''", FAILED, "no time is given"),
    ("report --percentage some", USAGE, "'some' is neither relative nor absolute"),
    ("report -s ''", FAILED, "the list of sort keys or fields is empty"),
    ("report -g branch -b", USAGE, "cannot be used with -b"),
    ("report -g 1,2,3", USAGE, "'3' is neither a threshold"),
    ("report --pid 1-9999999", USAGE, "spans more than 65536 numbers"),

    ("stat -o out --log-fd 1 RUN", USAGE, "-o cannot be used with --log-fd"),
    ("stat --timeout 100 -I 100 RUN", USAGE, "--timeout cannot be used with -I"),
    ("stat -x '' RUN", USAGE, "the separator of -x is empty"),
    ("stat --table -r 2 -x, RUN", USAGE, "--table cannot be used with -x"),
    ("stat --all-user --all-kernel RUN", USAGE, "--all-user cannot be used with --all-kernel"),
    ("stat --null -d RUN", USAGE, "--null cannot be used with -d"),
    ("stat --group -e {cs,faults},cs RUN", FAILED, "events that are in groups already"),
    ("stat -e cs/nr=2/ RUN", USAGE, "'perf trace --max-events' limits"),
    ("top --hierarchy -f 5 -p 2147483000", USAGE, "--hierarchy cannot be used with"),
    ("top --tui --stdio -p 2147483000", USAGE, "--tui cannot be used with --stdio"),
]


@pytest.mark.parametrize("line, status, cause", REFUSALS, ids=[case[0] for case in REFUSALS])
def test_refusal(perf, program, line, status, cause):
    shutil.copy(program("split.c"), "split")
    examples.two_events().write()
    done = perf(*shlex.split(line.replace("RUN", "touch ran")), status=status)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and not done.stdout
    assert sorted(os.listdir()) == ["perf.data", "split"]


def test_the_commands_that_refusals_advise_are_taken(perf):
    table = perf("help", "--lacking").stdout
    advised = set(re.findall(r"`perf ([^`]+)`", table))
    # This ends the parsing, so nothing runs. An option that needs a value takes it for one.
    said = {line: perf(*line.split(), "--describe-opts", "--describe-opts", status=None).stderr
            for line in advised if ":" not in line}
    assert len(said) > 20
    assert {line: text for line, text in said.items() if text and "describe-opts" not in text} == {}


@pytest.mark.parametrize("field, option, cause", [
    (p.CPU, "--cpu=0", "do not say which CPU they are from; record with --sample-cpu"),
    (p.TIME, "--time=1,2", "have no times"),
])
def test_a_filter_needs_its_field(perf, field, option, cause):
    data = examples.started(p.BASIC & ~field)
    data.sample(examples.APP_START)
    data.write()
    assert cause in perf("report", option, status=FAILED).stderr


@pytest.mark.parametrize("text, cause", [
    (b"[report]\nchildren: false\n", ".perfconfig:2: expected 'name = value'"),
    (b"children = false\n", ".perfconfig:1: 'children' comes before any [section]"),
    (b"[report]\0\1\2", "is not a text file"),
    (b"\xff\xfe\x00\xd8a\x00", "starts like UTF-16 text but is not"),
])
def test_damaged_settings(perf, workdir, text, cause):
    (workdir / ".perfconfig").write_bytes(text)
    assert cause in perf("config", "-l", status=FAILED).stderr


@pytest.mark.parametrize("line, status, cause", [
    ("config a.b=c", FAILED, "HOME is not set"),
    ("buildid-cache -l", FAILED, "set HOME or PERF_BUILDID_DIR"),
])
def test_no_home(perf, line, status, cause):
    assert cause in perf(*line.split(), env={"HOME": ""}, status=status).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_files_are_not_trusted(perf, workdir):
    os.chown(examples.two_events().write(), 65534, 65534)
    assert "belongs to another user; use -f" in perf("report", status=FAILED).stderr
    (workdir / ".perfconfig").write_text("[report]\nsort_order = pid\n")
    os.chown(".perfconfig", 65534, 65534)
    done = perf("report", "-f")
    assert ".perfconfig, which belongs to another user" in done.stderr and "Pid" not in done.stdout
