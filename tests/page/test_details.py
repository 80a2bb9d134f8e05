"""The page's panel of a function's callers, callees and source lines."""
import os
import shutil
from pathlib import Path

import pytest

from support import places
from support.flames import OLD, page_text, write
from support.pages import point, rows, show
from support.perfdata import CONTEXT_USER
from support.runner import ROOT

SOURCE = (ROOT / "tests/programs/places.c").read_text().splitlines()


def line_of(text):
    return str(SOURCE.index(text) + 1)


def record(program):
    data, address = places.begin(program)
    for stack, milliseconds in ("main", 10), ("main>step", 30), ("main>step;parse", 60):
        chain = [address[place] for place in reversed(stack.split(";"))]
        data.sample(chain[0], milliseconds * 10**6, callchain=[CONTEXT_USER, *chain])
    data.write()


def test_callers_and_callees_count_recursion_once_and_lead_on(perf, page):
    write({**OLD, "main;parse;parse;parse": 25, "main;parse;parse": 0})
    show(perf, page)
    point(page, 0.7, 2, click=True)
    assert page.text("#details header").startswith("parse All calls: 40.00%, 40.0 ms")
    assert rows(page, "#callers") == [["40.00%", "main"], ["25.00%", "parse"]]
    assert rows(page, "#callees") == [["25.00%", "parse"], ["10.00%", "copy"]]
    assert page.box("#callers")["y"] == page.box("#callees")["y"]
    page.click("#callees tr:nth-child(2)")
    assert rows(page, "#callers") == [["30.00%", "draw"], ["10.00%", "parse"]]
    page.click("#details button")
    assert page.text("#place") == "All calls of copy: 40.00%, 40.0 ms"
    page.click("#details .close")
    assert page.text("#details") == ""


def test_lines_have_costs_but_no_text_unless_asked(perf, page, program):
    record(program)
    show(perf, page, "--inline")
    point(page, 0.5, 1, click=True)
    first, second = line_of("\tPLACE(0);"), line_of("\tstep();")
    assert rows(page, "#lines") == [["10.00%", "10.00%", first, "places.c"],
                                    ["30.00%", "90.00%", second, "places.c"]]
    assert "PLACE(" not in page_text() and str(ROOT) not in page_text()

    show(perf, page, "--inline", "--source")
    point(page, 0.5, 1, click=True)
    assert page.texts("#lines .hottest td") == ["30.00%", "90.00%", second, "\tstep();"]
    assert "int main(void)" in page.texts("#lines td")
    assert "Never run" not in page_text() and str(ROOT) not in page_text()


@pytest.mark.parametrize("change, words", [
    (lambda: os.utime("src/places.c", (4e9, 4e9)), "changed"),
    (lambda: os.remove("src/places.c"), "not be read")], ids=["newer", "gone"])
def test_a_relative_source_is_found_from_elsewhere_and_doubted(perf, page, change, words):
    def compiled(_):
        places.run("gcc", "-g", "-O1", "src/places.c", "-o", "marked")
        return "marked"

    os.mkdir("src")
    os.mkdir("elsewhere")
    shutil.copy(ROOT / "tests/programs/places.c", "src")
    source = Path("src/places.c")
    source.write_text(source.read_text().replace("return 0;", "return 0; /* </script><b> */"))
    os.utime(source, (1e9, 1e9))
    record(compiled)
    for is_changed in False, True:
        perf("flamegraph", "--source", "-i", "../perf.data", cwd="elsewhere")
        page.open("elsewhere/flamegraph.html")
        point(page, 0.5, 1, click=True)
        assert (words in page.text("#lines")) == is_changed
        assert is_changed or "/* </script><b> */" in page.text("#lines")
        if not is_changed:
            change()


def test_a_small_page_keeps_the_lines_of_self(perf, page, program):
    record(program)
    done = perf("flamegraph", "--inline", "--max-detail", 3)
    page.open("flamegraph.html")
    point(page, 0.5, 1, click=True)
    assert "lacks the lines that calls were made from" in done.stderr
    assert [row[0] for row in rows(page, "#lines") if row[2]] == ["10.00%", "30.00%"]
