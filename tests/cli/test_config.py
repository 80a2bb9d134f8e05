"""perf config, and the settings that report takes."""
import os
from pathlib import Path

import pytest

from support import profiles

FILE = Path(".perfconfig")
ORIGINAL = """# mine
[report]
    children = true   ; why
    sort_order = comm,\\
        dso

[colors] top = red # inline
"""


def test_list_and_get(perf):
    FILE.write_text(ORIGINAL + "[report]\nchildren = no\n")
    assert perf("config").stdout == perf("config", "--user", "-l").stdout == (
        "report.sort_order=comm,dso\ncolors.top=red\nreport.children=no\n")
    assert perf("config", "colors.top", "not.set").stdout == "colors.top=red\n"


def test_setting_keeps_everything_else(perf):
    FILE.write_text(ORIGINAL)
    perf("config", "report.children=false", "report.sort_order=sym", "report.group=no",
         "colors.top=blue", "hist.percentage=relative")
    assert FILE.read_text() == (
        "# mine\n[report]\n    children = false   ; why\n    sort_order = sym\n\tgroup = no\n\n"
        "[colors] top = blue # inline\n[hist]\n\tpercentage = relative\n")


@pytest.mark.parametrize("value", ["", "a # b", 'say "x"; \\', "a  b=c", "x\n[evil]", "größe"])
def test_any_value_reads_back(perf, value):
    perf("config", f"one.two.three={value}")
    assert perf("config").stdout == "one.two.three=" + value.replace("\n", "\\x0a") + "\n"


def test_file_is_replaced_behind_its_link(perf):
    Path("dotfiles").write_text("[a]\nb = 1")
    os.chmod("dotfiles", 0o640)
    FILE.symlink_to("dotfiles")
    with open("dotfiles") as before:
        perf("config", "a.c=2")
        assert before.read() == "[a]\nb = 1"
    assert FILE.is_symlink() and FILE.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == [".perfconfig", "dotfiles"]
    assert perf("config").stdout == "a.b=1\na.c=2\n"


def test_writers_at_once_lose_nothing(perf):
    writers = [perf.start("config", f"a.key{number}=1", stderr=None) for number in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(perf("config").stdout.splitlines()) == 8


@pytest.mark.parametrize("text, words, message", [
    (ORIGINAL, ["a.b=1", "children=false"], "'children' is not a setting's name"),
    (ORIGINAL, ["a b.c"], "'a b.c' is not a setting's name"),
    ("[report\n", ["a.b=1"], ".perfconfig:1"),
])
def test_failure_changes_nothing(perf, text, words, message):
    FILE.write_text(text)
    assert message in perf("config", *words, status=255).stderr
    assert FILE.read_text() == text


def test_environment_chooses_the_file(perf):
    perf("config", "a.b=1", env={"PERF_CONFIG": "other"})
    assert Path("other").read_text() == "[a]\n\tb = 1\n" and not FILE.exists()


def test_upstream_reads_what_we_set(perf, upstream):
    perf("config", "report.children=false", "call-graph.threshold=2", "a.b=c # d")
    assert upstream("config").stdout == perf("config").stdout


@pytest.mark.parametrize("setting, common, same_as, undone_by", [
    ("report.children=false", "", "--no-children", "--children"),
    ("report.sort_order=dso,comm", "", "-s dso,comm", "-s comm,dso,sym"),
    ("report.percent-limit=20", "-g graph,1", "--percent-limit 20", "--percent-limit 0"),
    ("report.group=false", "", "--no-group", "--group"),
    ("report.skip-empty=false", "--stats", "--no-skip-empty", "--skip-empty"),
    ("hist.percentage=relative", "-c beta", "--percentage relative", "--percentage absolute"),
    ("call-graph.print-type=folded", "", "-g folded", "-g graph"),
    ("call-graph.order=callee", "", "-g callee", "-g caller"),
    ("call-graph.threshold=15", "", "-g 15", "-g 0.5"),
    ("call-graph.print-limit=1", "", "-g 0.5,1", "-g 0.5,0"),
])
def test_report_takes_settings_below_flags(perf, setting, common, same_as, undone_by):
    def report(options=""):
        return perf("report", *profiles.SYMBOLS, *options.split(), *common.split()).stdout

    profiles.mixed("cycles", "instructions", grouped=True).write()
    usual, wanted = report(), report(same_as)
    perf("config", setting)
    assert report() == wanted != usual
    assert report(undone_by) == usual


def test_graph_settings_do_not_demand_stacks(perf):
    profiles.flat({"copy": 1}).write()
    FILE.write_bytes(b"\xef\xbb\xbf[call-graph]\r\n\tprint-type = flat\r\n\tsort-key = address\r\n")
    assert "copy" in perf("report", *profiles.SYMBOLS).stdout


def test_bad_setting_names_its_line(perf):
    FILE.write_text("[report]\nchildren = maybe\n")
    assert ".perfconfig:2: report.children" in perf("report", status=255).stderr
