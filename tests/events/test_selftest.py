"""perf test."""
import re


def results(done):
    return {int(number): result for number, result in
            re.findall(r"^ *(\d+): .*?: (Ok|Skip|FAILED!)", done.stderr, re.M)}


def test_all_pass_and_only_the_hardware_ones_may_skip(perf):
    found = results(perf("test"))
    assert [found[number] for number in (1, 2, 3, 4)] == ["Ok"] * 4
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
