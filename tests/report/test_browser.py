"""perf report's browser, driven through tmux."""
import re
import signal
from pathlib import Path

import pytest

from support import perfdata as pd
from support import profiles
from support.exact_profiles import Binary, profile
from support.profiles import SYMBOLS
from support.terminal import in_terminal

COSTS = {"main;parse;lex": 50, "main;parse": 10, "main;emit;lex": 30, "main;emit;put": 10}
COLOUR = r"\x1b\[(\d+;)*3[1-6]m"
LONG_NAME = "shop::Cart<std::pair<int, long>, " + "std::allocator<char>, " * 6 + "Last>::total"


def write_calls():
    profile(Binary("libapp.so", ["main", "parse", "lex", "emit", "put"]), COSTS).write()


def words(lines):
    return [line.lstrip("+- ").split() for line in lines if "%" in line]


def expect_rows(terminal, perf, *options):
    """Waits for the rows that the text of report has with these options."""
    text = perf("report", *SYMBOLS, "-q", "-g", "none", *options).stdout
    wanted = words(text.splitlines())
    assert 0 < len(wanted) < 40
    terminal.wait_until(lambda screen: words(screen.splitlines()[2:-1]) == wanted)


def answer(terminal, key, text):
    terminal.press(key)
    terminal.type(text)
    terminal.press("Enter")


def expect_tree(terminal, *lines):
    terminal.wait_until(lambda screen: re.findall(r"^   (.*[a-z])$", re.sub(
        r".*(\[\.\]|Symbol).*", "", screen), re.M) == list(lines))


def test_call_graphs_open_close_and_flip(perf):
    write_calls()
    with in_terminal(perf, "report") as terminal:
        terminal.wait_for(r"^Samples: 100 of event 'cpu-clock'", r"^\+ +100.00% +0.00% .* main$",
                          "Row 1/5  Callers first")
        terminal.press("+")
        expect_tree(terminal, "- 100.00% main", "   + 60.00% parse", "   + 40.00% emit")
        terminal.press("Down", "Down", "Down", "+")
        emit = ["   - 40.00% emit", "        30.00% lex", "        10.00% put"]
        expect_tree(terminal, "- 100.00% main", "   + 60.00% parse", *emit)
        terminal.press("Home", "c")
        expect_tree(terminal)
        terminal.press("e")
        expect_tree(terminal, "- 100.00% main", "   - 60.00% parse", "        50.00% lex", *emit)
        terminal.press("P")
        terminal.wait_for("Wrote perf.hist.0")
        assert "\n           10.00% put\n+   80.00%" in Path("perf.hist.0").read_text()
        terminal.press("C", "G", "Down", "e")
        expect_tree(terminal, "- 80.00% lex", "   - 50.00% parse", "     main",
                    "   - 30.00% emit", "     main")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


def test_a_function_in_a_call_graph_is_annotated(perf):
    write_calls()
    with in_terminal(perf, "report") as terminal:
        terminal.wait_for("Row 1/5")
        terminal.press("+", "Down", "Down", "Enter")
        terminal.wait_for("Annotate the function")
        terminal.press("Enter")
        terminal.wait_for("parse", r"100\.00 .*add", without="emit")
        terminal.press("q")
        terminal.wait_for(r"\+ 40.00% emit")


@pytest.mark.parametrize("piped", [False, True])
def test_zooms_and_sorts_agree_with_the_text(perf, piped):
    profiles.mixed().write(pipe=piped)
    with in_terminal(perf, "report", "-q", *SYMBOLS, size=(120, 45),
                     piped="perf.data" if piped else None) as terminal:
        expect_rows(terminal, perf)
        answer(terminal, "o", " pid, sym ")
        expect_rows(terminal, perf, "-s", "pid,sym")
        terminal.press("Home", "t")
        expect_rows(terminal, perf, "-s", "pid,sym", "--tid", "100")
        answer(terminal, "/", "co")
        terminal.press("F")
        expect_rows(terminal, perf, "-s", "pid,sym", "--tid", "100", "co",
                    "--percentage", "relative")
        terminal.press("F", "Escape")
        terminal.wait_for("Thread: 100  Row")
        terminal.press("t", "End", "d")
        dso = re.search(r"DSO: (\S+)", terminal.wait_for("DSO: lib"))[1]
        expect_rows(terminal, perf, "-s", "pid,sym", "-d", dso)
        terminal.press("k")
        expect_rows(terminal, perf, "-s", "pid,sym", "-d", "[kernel.kallsyms]")
        terminal.press("k")
        answer(terminal, "o", "cpu")
        if piped:
            terminal.wait_for("'cpu' was not noted", "A pipe cannot be read again")
            terminal.press("Enter")
        expect_rows(terminal, perf, "-s", "pid,sym" if piped else "cpu")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


def test_bad_answers_keep_the_view(perf):
    profiles.mixed(stacks=False).write()
    with in_terminal(perf, "report", *SYMBOLS) as terminal:
        terminal.wait_for("Row 1/")
        Path("perf.data").write_bytes(Path("perf.data").read_bytes() + bytes(8))
        for key, text, message in [("o", "smybol", "symbol"), ("L", "lots", "not a percentage"),
                                   ("o", "cpu", "perf.data has changed")]:
            answer(terminal, key, text)
            terminal.wait_for("Cannot do that(.|\n)*" + message)
            terminal.press("Enter")
            expect_rows(terminal, perf)
        answer(terminal, "/", "absent")
        terminal.wait_for("No samples match")
        terminal.press("End", "+", "a", "n", "Enter", "d", "t", "P", "Escape")
        expect_rows(terminal, perf)
        answer(terminal, "L", "10%")
        terminal.wait_for("Limit: 10%")
        expect_rows(terminal, perf, "--percent-limit", "10")


def test_events_groups_and_other_files(perf):
    profiles.mixed("cycles", "faults", stacks=False).write()
    profiles.mixed("loads", "stores", stacks=False, grouped=True).write("group.data")
    with in_terminal(perf, "report", *SYMBOLS, size=(120, 45)) as terminal:
        terminal.wait_for("event 'cycles'", "Tab: 2 events")
        terminal.press("Tab")
        terminal.wait_for("event 'faults'")
        terminal.press("BTab", "i")
        terminal.wait_for("event 'cycles'", "hostname : synthetic")
        terminal.press("q", "s")
        terminal.wait_for("group.data")
        terminal.press("Enter")
        expect_rows(terminal, perf, "-i", "group.data")
        terminal.press("1")
        expect_rows(terminal, perf, "-i", "group.data", "--group-sort-idx", "1")


def test_scrolling_and_resizing(perf):
    names = [f"function{number:02}" for number in range(60)]
    profile(Binary("libapp.so", names), {name: 60 - i for i, name in enumerate(names)}).write()
    with in_terminal(perf, "report") as terminal:
        terminal.wait_for("function20\nRow 1/60")
        terminal.press("NPage")
        terminal.wait_for("Symbol\n.*function21$", "Row 22/60")
        terminal.press("End")
        terminal.wait_for("function59\nRow 60/60")
        terminal.resize(100, 40)
        terminal.wait_for("Symbol\n.*function23$", "function59\nRow 60/60")
        terminal.resize(5, 2)
        terminal.wait_for(r"\ASampl\nRow 6")
        terminal.press("?", "Down", "x", "Home")
        terminal.resize(80, 24)
        terminal.wait_for("function20\nRow 1/60")
        terminal.press("F1")
        terminal.wait_for("flip callers and callees", "switch to another", without="more below")


def test_names_are_short_until_asked_for(perf):
    profile(Binary("libapp.so", [LONG_NAME]), {LONG_NAME: 1}).write()
    with in_terminal(perf, "report") as terminal:
        terminal.wait_for(r"\[\.\] shop::Cart<>::total$")
        terminal.press("n")
        terminal.wait_for("symbol: .* shop::Cart<std::pair<int, long>", "Last>::total")
        terminal.press("q", "N", *["Right"] * 20)
        terminal.wait_for("Last>::total$", without="In full")


@pytest.mark.parametrize("locale, shown", [("C.UTF-8", "日本é"), ("C", r"\xe6\x97\xa5")])
def test_names_stay_text(perf, locale, shown):
    data = profiles.begin("ev\x1b]2;title\a")
    for pid, name in (100, "日本é"), (200, b"a\x1b[2J\n\xff"):
        data.comm(name, pid=pid)
        data.sample(profiles.address("copy"), cpumode=pd.KERNEL, pid=pid)
    data.write()
    with in_terminal(perf, "report", *SYMBOLS, size=(120, 24), env={"LC_ALL": locale}) as terminal:
        screen = terminal.wait_for(*map(re.escape, [shown, r"a\x1b[2J\x0a\xff", r"ev\x1b]2;title"]))
        columns = [line.replace("日本", "wide").index("[k]") for line in screen.splitlines()[2:4]]
        assert columns == [screen.splitlines()[1].index("Symbol")] * 2
        assert screen.isascii() == (locale == "C")


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour(perf, no_color):
    write_calls()
    with in_terminal(perf, "report", env={"NO_COLOR": no_color}) as terminal:
        screen = terminal.wait_for("q: quit", styles=True)
        assert bool(re.search(COLOUR, screen)) != bool(no_color)
        assert "\x1b[7m" in screen


@pytest.mark.parametrize("ending, status", [
    ("q", 0), ("C-c", 130), (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_leaving_restores_the_terminal_and_gives_the_warnings(perf, ending, status):
    data = profiles.flat({"copy": 3})
    data.lost(1)
    data.write()
    with in_terminal(perf, "report", *SYMBOLS) as terminal:
        terminal.wait_for("^w: 1 warning  perf.data: 1 samples .* were lost")
        terminal.press("w")
        terminal.wait_for("Warnings(.|\n)*larger -c")
        terminal.press("Enter")
        terminal.wait_for("q: quit", without="warning")
        if isinstance(ending, str):
            terminal.press(ending)
        else:
            terminal.signal(ending)
        assert terminal.wait_for_exit() == status
        terminal.wait_for("^perf: warning: perf.data: 1 samples", without="Overhead")


@pytest.mark.parametrize("options, terminal_type, expected", [
    ("--stdio", "screen", "# Overhead"), ("--hierarchy", "screen", "Command / "),
    ("--json", "screen", '"tables"'), ("--stats", "screen", "SAMPLE events"),
    ("-t ;", "screen", "%;alpha"), ("--header-only", "screen", "# hostname"),
    ("", "dumb", "# Overhead"), ("--tui", "unheard-of", "--tui needs a terminal"),
    ("-i absent", "screen", "absent")])
def test_text_on_a_terminal(perf, options, terminal_type, expected):
    profiles.flat({"copy": 3}).write()
    with in_terminal(perf, "report", *SYMBOLS, *options.split(), size=(200, 60),
                     env={"TERM": terminal_type, "PAGER": "cat"}) as terminal:
        assert terminal.wait_for_exit() == (255 if "absent" in options else 0)
        assert expected in terminal.screen()


def test_choosing_the_browser(perf):
    profiles.flat({"copy": 3}).write()
    assert perf("report", "--tui").stdout == perf("report").stdout
    assert "--tui and --json" in perf("report", "--tui", "--json", status=129).stderr
    perf("config", "tui.report=off")
    with in_terminal(perf, "report", env={"PAGER": "cat"}) as terminal:
        assert terminal.wait_for_exit() == 0
    with in_terminal(perf, "report", "--tui") as terminal:
        terminal.wait_for("q: quit")
        terminal.press("Escape")
        terminal.wait_for("Leave")
        terminal.press("Enter")
        assert terminal.wait_for_exit() == 0
