"""perf test, check and kallsyms: what scripts ask of perf itself."""
import re
from xml.etree import ElementTree

import pytest

from support.binaries import addresses
from support.mounts import in_private_mounts


def results(done):
    return {int(number): result for number, result in
            re.findall(r"^ *(\d+): .*?: (Ok|Skip|FAILED!)", done.stderr, re.M)}


def test_all_pass_and_only_the_hardware_ones_may_skip(perf):
    found = results(perf("test"))
    assert [found[number] for number in (1, 2, 3, 4, 7)] == ["Ok"] * 5
    assert list(found) == [int(line[:3]) for line in perf("test", "list").stderr.splitlines()]


def test_choosing(perf):
    assert perf("test", "DUMMY software").stderr == (
        f"  4: {'Use a dummy software event to keep tracking':64}: Ok\n")
    assert results(perf("test", "-F", "3", "parsing", "-s", "2,1")) == {2: "Skip", 3: "Ok"}
    assert perf("test", "list", "parsing").stderr == "  2: Sample parsing\n"
    assert "no test matches '99'" in perf("test", "99", status=129).stderr


def test_tests_fail_when_enabling_does_nothing(perf, program):
    preload = program("ignore-enable.c", "-shared", "-fPIC")
    done = perf("test", "1", "2", "3", "4", env={"LD_PRELOAD": str(preload)}, status=1)
    assert results(done) == dict.fromkeys((1, 2, 3, 4), "FAILED!")
    assert "counted 0, not 1000" in done.stderr and "gave 0 COMM records" in done.stderr


def junit_cases(path):
    suite = ElementTree.parse(path).find("testsuite")
    cases = [(case.get("name"), [(part.tag, part.get("message")) for part in case])
             for case in suite]
    return [int(suite.get(count)) for count in ("tests", "failures", "skipped")], cases


def test_junit_report(perf, program):
    perf("test", "-S", "-j", "-r2", "-s4", "2", "4")
    counts, cases = junit_cases("test.xml")
    assert counts == [3, 0, 1] and cases[:2] == [("Sample parsing", [])] * 2
    assert cases[2][1] == [("skipped", "user override")]

    preload = program("ignore-enable.c", "-shared", "-fPIC")
    perf("test", "--junit=out", "3", env={"LD_PRELOAD": str(preload)}, status=1)
    counts, [(_, [(kind, message)])] = junit_cases("out")
    assert counts == [1, 1, 0] and kind == "failure" and "counted 0, not 1000" in message

    perf("test", "-jout", '<"&', status=129)
    assert junit_cases("out")[1] == [("Choose the tests", [("failure", "no test matches '<\"&'")])]


def test_workloads_end_and_have_the_names_that_scripts_look_for(perf):
    for name in perf("test", "--list-workloads").stdout.split():
        done = perf("test", "-w", name, *([] if name == "landlock" else [0]))
        assert done.stdout + done.stderr == ""
    listed = re.findall(r"^ (\w+)-\w+ (\S+)$", perf("test", "-vv", "-F", "Symbols").stderr, re.M)
    wanted = {"noploop", "test_loop", "thfunc", "leafloop", "brstack_bench", "brstack_foo",
              "workload_datasym_buf1"}
    assert {name: int(start, 16) for start, name in listed if name in wanted} == {
        name: address for name, address in addresses(perf.path).items() if name in wanted}
    assert wanted <= {name for _, name in listed}


def test_thloop_starts_its_threads(perf):
    # The search for leaks starts a thread of its own.
    perf("record", "-N", "-o", "perf.data", "-e", "dummy:u", "env", "ASAN_OPTIONS=detect_leaks=0",
         perf.path, "test", "-w", "thloop", 0, 5)
    assert re.search(r"FORK events: +4\b", perf("report", "--stats").stdout)


def test_check_agrees_with_version(perf):
    lines = perf("version", "--build-options").stdout.splitlines(keepends=True)[1:]
    on, off = ([line for line in lines if f"[ {word}" in line] for word in ("on", "OFF"))
    for chosen, status in (on, 0), (off, 1), (on + off[:1], 1):
        names = ",".join(line.split(":")[0].upper() for line in chosen)
        assert perf("check", "feature", names, status=status).stdout == "".join(chosen)
    assert perf("check", "feature", "-q", "HAVE_ZSTD_SUPPORT").stdout == ""
    assert "did you mean 'dwarf'?" in perf("check", "feature", "dwraf", status=1).stderr
    assert perf("check", "-q", "feature", "dwraf", status=1).stderr == ""


@pytest.mark.parametrize("listed, status, expected", [
    ("1000 T _text\n1100 t show\n1100 T alias\n1180 T next\n"
     "9040 t other\t[mod]\n9020 t between\t[two]\n9000 t show\t[mod]\n", 0,
     "show: [kernel] [kernel.kallsyms] 0x1100-0x1180 (0x1100-0x1180)\n"
     "show: [mod] [mod] 0x9000-0x9040 (0x100-0x140)\nsho: not found\n"),
    ("0000 T _text\n0000 t show\n", 255, "")])
def test_kallsyms(perf, workdir, listed, status, expected):
    (workdir / "list").write_text(listed)
    (workdir / "modules/mod/sections").mkdir(parents=True)
    (workdir / "modules/mod/sections/.text").write_text("0x8f00\n")
    prefix = in_private_mounts(
        'mount --bind list /proc/kallsyms && mount --bind modules /sys/module && exec "$@"')
    done = perf("kallsyms", "show,sho", prefix=prefix, status=status)
    assert done.stdout == expected and ("hides its addresses" in done.stderr) == bool(status)
