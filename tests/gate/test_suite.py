"""perf compare --suite."""
import html
import json
import random
import re
import time
from pathlib import Path

import pytest

SUITE = ("compare", "--duet", "-e", "cpu-clock:u", "--suite", "suite")
BURN = "i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done"
GOOD = "[first]\nold = touch ran\nnew = touch ran\n"


def quoted(command):
    return '"' + command.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


@pytest.fixture
def mixed(program):
    """The same code has a threshold that no noise reaches."""
    old, new = program("split.c"), program("split.c", "-DHEAVY_PARTS=1")
    Path("suite").write_text(f"""
        [broken]
        old = true
        new = "echo why; exit 7"
        [same "<b>|"]
        old = {old} 20
        new = {old} 20
        threshold = 500%
        prepare = echo >>prepared
        [slow]
        old = {old} 20
        new = {new} 60
    """)


def test_one_table_with_details_for_what_changed(perf, mixed):
    done = perf(*SUITE, "-r", 6, "--html", "page.html", "-o", "kept", status=2)
    assert "broken: the warm-up of the new command" in done.stderr and "| why" in done.stderr
    assert done.stdout.startswith("3 benchmarks, of which 1 failed, 1 slower, 1 not slower:\n")
    assert re.search(r"^  broken +failed\n  same.<b>\| +not slower .* 6\n"
                     r"  slow +slower .* 6  light$", done.stdout, re.M)
    assert "Failed: broken: the warm-up of the new command" in done.stdout
    assert re.findall(r"^\[(.*)\] ", done.stdout, re.M) == ["slow"]
    assert Path("prepared").read_text() == "\n" * 14
    page = Path("page.html").read_text()
    assert page.count("<tr") == 4 and "same.<b>|" in html.unescape(page) and "<b>" not in page
    perf("diff", "--check", "kept/slow/old", "kept/slow/new", status=1)


def test_json_and_markdown_hold_the_same_rows(perf, mixed):
    whole = json.loads(perf(*SUITE, "-r", 6, "--json", status=2).stdout)
    assert (whole["version"], whole["verdict"]) == (1, "failed")
    assert [(each["name"], each["verdict"], each.get("threshold_percent"))
            for each in whole["benchmarks"]] == [
        ("broken", "failed", None), ("same.<b>|", "not slower", 500), ("slow", "slower", 5)]
    text = perf(*SUITE, "-r", 6, "--markdown", status=2).stdout
    assert "| `same.<b>\\|` | not slower |" in text and "## `slow`" in text
    # The three share one chance of a false alarm.
    assert "(96.7% interval" in text


def test_time_goes_where_the_answer_is_open(perf, program):
    split = program("split.c")
    Path("suite").write_text(f"[clear]\nold = {split} 20\nnew = {split} 20\nthreshold = 500\n"
                             f"[open]\nold = {split} 20\nnew = {split} 20\nthreshold = 0.000001\n")
    process = perf.start(*SUITE, "--duet-pairs", 1, "--max-time", "1h", "-o", "kept")
    while not Path("kept/open/new/20").exists() and process.poll() is None:
        time.sleep(0.02)
    process.terminate()
    process.communicate()
    assert len(list(Path("kept/clear/new").iterdir())) == 6


@pytest.mark.parametrize("text, message", [
    ("[b]\nold = a\n", "suite:4: [b]: it lacks 'new'"),
    ("[b]\nold = a\nnwe = b\n", "suite:6: unknown key 'nwe'"),
    ("[b]\nold = a\nold = b\n", "suite:6: 'old' is given twice"),
    ("[b]\nold =\n", "suite:5: old: it has no command"),
    ("[b]\nold\n", "suite:5: old: it has no command"),
    ("[b]\nthreshold = soon\n", "suite:5: threshold: 'soon'"),
    ("[b]\ncommand = a\n", "suite:4: [b]: one command would be compared with itself"),
    ("[b]\nold = a; b\n", "suite:5: old: the ; would not reach the shell"),
    ('[b]\nold = "a"; b\n', "suite:5: old: the ; would not reach the shell"),
    ("[b]\nold = echo 'a #b'\n", "suite:5: old: the # would not reach the shell"),
    ("[b]\nold = a#b\n", "suite:5: old: the # would not reach the shell"),
    ('[b]\nold = grep "a b" c\n', 'suite:5: old: the " would not reach the shell'),
    ("[b]\nold = grep a\\.b\n", "suite:5: old: the \\ would not reach the shell"),
    ('[b]\nold = "a\n', "suite:5: a quote is not closed"),
    ("[FIRST]\nold = a\nnew = a\n", "suite:4: [FIRST]: there is an earlier one"),
    ('[b "../.."]\nold = a\nnew = a\n', "suite:4: [b.../..]: a name cannot"),
    ("[b]\n", "suite:4: [b]: it lacks 'old'"),
    ("[b\n", "suite:4: expected a section")])
def test_a_mistake_is_reported_with_its_line_before_anything_runs(perf, text, message):
    Path("suite").write_text(GOOD + text)
    assert message in perf(*SUITE, status=2).stderr
    assert not Path("ran").exists()


def test_a_row_shows_what_decided(perf):
    Path("suite").write_text(f'[waits]\nold = "{BURN}"\nnew = "{BURN}; sleep 0.3"\n'
                             "threshold = 500\n")
    assert re.search(r"waits +slower +[\d.]+ ms +3\d\d\.\d+ ms .* wall time",
                     perf(*SUITE, "-r", 4, status=1).stdout)
    assert "would replace the suite" in perf(*SUITE, "--html", "./suite", status=2).stderr


def test_a_file_without_benchmarks_is_refused(perf):
    assert "No such file" in perf(*SUITE, status=2).stderr
    Path("suite").write_text("# none yet\n")
    assert "0 benchmarks" in perf(*SUITE, status=2).stderr
    Path("suite").write_text("".join(f"[b{n}]\nold = a\nnew = a\n" for n in range(100000)))
    assert "100000 benchmarks" in perf(*SUITE, status=2).stderr


@pytest.mark.parametrize("seed", range(3))
def test_any_quoted_command_reaches_the_shell_as_written(perf, seed):
    chance = random.Random(seed)
    texts = ["".join(chance.choices('ab "\\#;=[]$é\t', k=12)) for _ in range(4)]
    end = chance.choice(["\n", "\r\n"])
    lines = ["\ufeff; saved by an editor"]
    for number, text in enumerate(texts):
        command = quoted(f"printf %s '{text}' >${{PERF_SIDE}}{number}; {BURN}")
        lines += [f"[b{number}]", *(chance.choice([side, side.upper()])
                                    + chance.choice(["=", " = "])
                                    + f"{command}{chance.choice(['', ' # note', '#note'])}"
                                    for side in ("old", "new")), ""]
    Path("suite").write_bytes(end.join(lines).encode())
    perf(*SUITE, "-r", 1, "--warmup", 0, status=None)
    for side in "old", "new":
        assert [Path(f"{side}{number}").read_text() for number in range(4)] == texts
