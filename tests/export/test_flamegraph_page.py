"""The flame graph's page, in headless Chromium."""
import itertools
from pathlib import Path

import pytest

from support import places, profiles
from support.chromium import Chromium
from support.flames import AWKWARD_NAMES, NEW, OLD, named, write
from support.perfdata import CONTEXT_USER

# WebDriver's codes.
BACKSPACE, ENTER, ESCAPE, LEFT, UP, RIGHT, DOWN = "\ue003\ue007\ue00c\ue012\ue013\ue014\ue015"
ROW_HEIGHT = 20


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Chromium(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium):
    yield chromium
    chromium.settle()
    assert chromium.problems() == []


def show(perf, page, *arguments):
    perf("flamegraph", *arguments)
    page.open("flamegraph.html")


def point(page, fraction, row, click=False):
    box = page.run("return document.querySelector('canvas').getBoundingClientRect()")
    page.point(box["x"] + fraction * box["width"], box["y"] + (row + 0.5) * ROW_HEIGHT, click)
    return page.text("#tooltip")


def colour(page, fraction, row):
    page.settle()
    return page.run("const canvas = document.querySelector('canvas');"
                    "const copy = new OffscreenCanvas(canvas.width, 200).getContext('2d');"
                    "copy.drawImage(canvas, 0, 0);"
                    "return [...copy.getImageData(arguments[0] * canvas.width, arguments[1], 1, 1)"
                    ".data].slice(0, 3)", fraction, row * ROW_HEIGHT + 2)


def rows(page):
    return [line.split("\t") for line in page.texts("tbody tr")]


def test_the_checks_notice_an_error_and_a_request(page):
    Path("bad.html").write_text("<img src=absent.png><script>broken()</script>")
    page.open("bad.html")
    problems = page.problems()
    assert any("broken is not defined" in each for each in problems)
    assert Path("absent.png").absolute().as_uri() in problems


def test_pointing_and_clicking(perf, page):
    write(OLD)
    show(perf, page)
    assert page.text("#summary") == "100 ms of cpu-clock in 100 samples"
    assert point(page, 0.7, 2).endswith("Total 40.0 ms (40.00%) Self 5.00 ms (5.00%) Samples 40")
    assert point(page, 0.95, 2) == ""
    point(page, 0.7, 2, click=True)
    assert page.text("#place") == "Zoomed into parse: 40.00%, 40.0 ms"
    assert point(page, 0.2, 3).startswith("copy") and "Of the zoom 25.00%" in page.text("#tooltip")
    page.click("#reset")
    assert "Total 30.0 ms" in point(page, 0.2, 3)
    page.click("#invert")
    assert point(page, 0.2, 1).startswith("copy") and "Total 40.0 ms" in page.text("#tooltip")
    assert point(page, 0.35, 2).startswith("parse") and "Total 10.0 ms" in page.text("#tooltip")


def test_search_counts_each_stack_once(perf, page):
    write(OLD)
    show(perf, page)
    plain = colour(page, 0.7, 2)
    for query, matched, listed in [("PARSE ", "40.00%, 40.0 ms", 1), ("p.rse", "no match", 0),
                                   ("/(/", "not a valid regex", 4),
                                   ("/^(parse|copy)$/", "70.00%, 70.0 ms", 2)]:
        page.press(ESCAPE, "/", query)
        assert (page.text("#matched"), len(rows(page))) == (matched, listed)
    assert colour(page, 0.7, 2) == colour(page, 0.2, 3) == [0xd7, 0xa9, 0xff]
    page.press(ENTER, "n")
    assert page.text("#tooltip .name") == "copy" and "Total 30.0 ms" in page.text("#tooltip")
    page.press(ESCAPE)
    assert page.text("#matched") == "" and colour(page, 0.7, 2) == plain


def test_keyboard(perf, page):
    write(OLD)
    show(perf, page)
    for keys, name in [(DOWN, "main"), (DOWN, "draw"), (RIGHT * 2, "parse"), (DOWN + LEFT, "copy"),
                       (UP, "parse")]:
        page.press(keys)
        assert page.text("#tooltip .name") == name
    for keys, place in [(ENTER, "Zoomed into parse"), (BACKSPACE, "Zoomed into main"),
                        (ESCAPE, "Callers, with"), (DOWN * 3 + "m", "All calls of copy: 40.00%"),
                        ("i", "Callers of copy: 40.00%"), (ESCAPE, "Sampled functions")]:
        page.press(keys)
        assert page.text("#place").startswith(place)
    light = colour(page, 0.5, 0)
    page.press("tf?")
    assert sum(colour(page, 0.5, 0)) < 300 < sum(light)
    assert page.text("#functions") == "" and "Zoom out" in page.text("#help")


def test_the_system_chooses_the_theme_and_whether_zooming_glides(perf, page):
    write(OLD)
    show(perf, page)
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [
        {"name": "prefers-color-scheme", "value": "dark"},
        {"name": "prefers-reduced-motion", "value": "no-preference"}]})
    try:
        assert colour(page, 0.5, 0) == [0x30, 0x33, 0x3b] and colour(page, 0.995, 2) == [0, 0, 0]
        point(page, 0.7, 2, click=True)
        assert any(colour(page, 0.995, 2) != [0, 0, 0] for _ in range(1000))
    finally:
        page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def test_table_sorts_and_counts_recursion_once(perf, page):
    write(OLD)
    show(perf, page)
    assert [row[:5] for row in rows(page)[:2]] == [
        ["40.00%", "40.0 ms", "40.00%", "40.0 ms", "copy"],
        ["30.00%", "30.0 ms", "40.00%", "40.0 ms", "parse"]]
    for column, order in [(3, "main draw copy parse"), (5, "copy draw main parse"),
                          (5, "parse main draw copy")]:
        page.click(f"th:nth-child({column}) button")
        assert [row[4] for row in rows(page)] == order.split()
    page.click("tbody tr:nth-child(3)")
    assert page.text("#matched") == "50.00%, 50.0 ms"


def test_self_is_of_the_function_that_code_was_inlined_into(perf, page, program):
    data, address = places.begin(program)
    for place, milliseconds in ("main", 10), ("main>step", 30), ("main>step>mix", 60):
        data.sample(address[place], milliseconds * 10**6, callchain=[CONTEXT_USER, address[place]])
    data.write()
    show(perf, page, "--inline")
    assert {row[4]: (row[0], row[2]) for row in rows(page)} == {
        "main": ("100.00%", "100.00%"), "step (inlined)": ("0.00%", "90.00%"),
        "mix (inlined)": ("0.00%", "60.00%")}
    assert "Self 100 ms" in point(page, 0.1, 1) and "Self 0 " in point(page, 0.1, 2)


def test_threads_and_events_have_the_samples_of_report(perf, page):
    profiles.mixed("cycles", "instructions").write()
    show(perf, page, *profiles.SYMBOLS)
    counts = [line.split()[1] for line in
              perf("report", "-nq", "--no-children", "-gnone", "-scomm").stdout.splitlines()
              if "beta" in line]
    page.click("#thread option:nth-child(3)")
    assert page.text("#summary").endswith(f" of cycles in {counts[0]} samples")
    page.click("#event option:nth-child(2)")
    assert page.text("#summary").endswith(f" of instructions in {counts[1]} samples")
    assert "[kernel.kallsyms], kernel" in point(page, 0.9, 2)
    assert colour(page, 0.9, 2)[2] > colour(page, 0.9, 2)[0] + 50


def test_diff(perf, page):
    write(OLD, "old.data")
    write(NEW)
    show(perf, page, "--diff", "old.data")
    assert page.text("#summary") == "cpu-clock: 100 ms before, 190 ms after, +90.0 ms (+90.00%)"
    assert "Total 50.0 ms → 150 ms, +100 ms (+200.00%)" in point(page, 0.3, 2)
    assert "(gone)" in point(page, 0.71, 3) and "no change" in point(page, 0.8, 3)
    assert colour(page, 0.3, 2) == [248, 106, 92] and colour(page, 0.8, 3) == [228, 229, 233]
    assert rows(page)[0][:3] == ["+90.0 ms", "40.0 ms", "130 ms"]
    page.click("#width option[value=before]")
    assert point(page, 0.55, 2).startswith("parse")


def test_names_stay_text(perf, page):
    named(AWKWARD_NAMES)
    title = "</title><b>{{profile}}"
    show(perf, page, "--kallsyms", "kallsyms", "--title", title)
    assert page.driver.title == page.text("h1") == title
    names = set()
    for key in DOWN + RIGHT * len(AWKWARD_NAMES):
        page.press(key)
        names.add(page.text("#tooltip .name"))
    assert names == set(AWKWARD_NAMES) and len(rows(page)) == len(names)
    assert page.texts("td b, h1 b, .name b") == []


def test_100000_stacks_are_all_there(perf, page):
    named([f"f{level}_{digit}" for level in range(5) for digit in range(10)],
          itertools.product(*(range(10 * level, 10 * level + 10) for level in range(5))))
    show(perf, page, "--kallsyms", "kallsyms")
    page.press("/", "/f[01]_7/")
    assert page.text("#matched") == "19.00%, 19.0 M"
    page.press(ESCAPE, (DOWN + ENTER) * 5)
    assert page.text("#tooltip .name") == "f0_0" and page.text("#tooltip").endswith("Samples 1")


def test_compare_puts_its_verdict_above_the_graph(perf, page, program):
    split = program("split.c")
    done = perf("compare", "-r3", "--warmup=0", "--html", "out.html", f"{split} 20", f"{split} 80",
                status=None)
    page.open("out.html")
    assert done.returncode != 2 and page.text("#verdict") == done.stdout.split("\n")[0]
    assert page.text("#summary").endswith("means of 3 and 3 runs")
    assert rows(page)[0][6] == "heavy" and rows(page)[0][0].startswith("+")
    page.click("#verdict summary")
    assert "Runs: 3 old and 3 new" in page.text("#verdict pre")
