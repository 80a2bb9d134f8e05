"""The flame graph and the table of the page, in headless Chromium."""
import itertools
from pathlib import Path

import pytest

from support import places, profiles
from support.flames import AWKWARD_NAMES, NEW, OLD, named, write
from support.pages import (ACCENT, BACKSPACE, DOWN, ENTER, ESCAPE, LEFT, MATCH, RIGHT, ROW_HEIGHT,
                           TAB, UP, aim, colour, colours, point, rows, show)
from support.perfdata import CONTEXT_USER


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
    assert colour(page, 0.7, 2) == colour(page, 0.2, 3) == MATCH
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
        page.click(f"#rows th:nth-child({column}) button")
        assert [row[4] for row in rows(page)] == order.split()
    page.click("#rows tbody tr:nth-child(3)")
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
    assert page.text("#scope") == "Self includes inlined calls, as in perf report."
    point(page, 0.1, 1, click=True)
    page.click("#inlined")
    assert page.text("#place") == "Zoomed into main: 100.00%, 100 ms"
    assert [row[:3] for row in rows(page)] == [["100.00%", "100.00%", "main"]]
    assert point(page, 0.1, 2) == ""
    page.press("l")
    assert point(page, 0.1, 2).startswith("step")


def test_threads_and_events_have_the_samples_of_report(perf, page):
    profiles.mixed("cycles", "instructions").write()
    show(perf, page, *profiles.SYMBOLS)
    counts = [line.split()[1] for line in
              perf("report", "-nq", "--no-children", "-gnone", "-scomm").stdout.splitlines()
              if "beta" in line]
    page.choose("#thread", "beta")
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
    point(page, 0.2, 2, click=True)
    assert page.text("#place") == (
        "Zoomed into draw: 78.95% of the new total, change +100 ms (+200.00%)")
    assert page.text("#callees tbody") == "+100 ms copy" and page.text("#timeline") == ""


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


def test_the_table_follows_the_zoom_and_says_so(perf, page):
    write(OLD)
    show(perf, page)
    point(page, 0.7, 2, click=True)
    assert page.text("#scope") == "Only stacks through this call of parse; shares are of all."
    assert rows(page) == [["30.00%", "40.00%", "parse"], ["10.00%", "10.00%", "copy"],
                          ["0.00%", "40.00%", "main"]]


@pytest.mark.parametrize("width, options", [(640, []), (640, ["--diff", "old.data"]),
                                            (900, ["--diff", "old.data"]), (360, [])])
def test_a_narrow_window_leaves_room_for_names(perf, page, width, options):
    write(OLD, "old.data")
    write(NEW)
    page.resize(width)
    show(perf, page, *options)
    assert page.box("#rows td[title]")["width"] > width / 3
    assert page.run("return document.documentElement.scrollWidth") <= width


def test_the_focus_outlasts_inverting(perf, page):
    write(OLD)
    show(perf, page)
    point(page, 0.2, 3, click=True)
    page.press("i")
    assert page.text("#place") == "Callers of copy: 40.00%, 40.0 ms"
    assert point(page, 0.9, 2).startswith("parse")
    page.press("i")
    assert page.text("#place") == "Zoomed into copy: 30.00%, 30.0 ms"


def deep(leaves):
    """Forty calls, and then one of the leaves, each of which is an index among the names."""
    named([f"call{depth:02}" for depth in range(40)] + [f"leaf{n}" for n in range(max(leaves) + 1)],
          [[40 + leaf, *range(39, -1, -1)] for leaf in leaves])


def test_a_deep_zoom_shows_callees_and_a_double_click_zooms_once(perf, page):
    deep([0, 1])
    show(perf, page, "--kallsyms", "kallsyms")
    page.press(DOWN * 39 + ENTER)
    assert page.text("#place").startswith("Zoomed into call38")
    assert [point(page, 0.2, row).split()[0] for row in range(5)] == [
        "call36", "call37", "call38", "call39", "leaf0"]
    page.double_click(*aim(page, 0.8, 4))
    assert page.text("#place").startswith("Zoomed into leaf1")


@pytest.mark.parametrize("by_row", [False, True], ids=["search", "row"])
def test_matches_in_narrow_frames_are_marked_and_scrolled_to(perf, page, by_row):
    names = [f"call{depth:02}" for depth in range(40)] + ["needle"]
    names += [f"narrow{number:04}" for number in range(2000)]
    named(names, [[40] * (1000 <= number < 1100) + [41 + number, *range(39, -1, -1)]
                  for number in range(2000)])
    show(perf, page, "--kallsyms", "kallsyms")
    assert ACCENT not in colours(page, "#graph", 0.52)
    if by_row:
        page.click("#rows tbody tr")
    else:
        page.press("/", "needle")
    assert page.text("#matched").startswith("5.00%")
    assert ACCENT in colours(page, "#graph", 0.52) and ACCENT not in colours(page, "#graph", 0.4)
    page.press(ENTER)
    assert page.text("#tooltip .name") == "needle"


def test_keys_work_after_a_click_on_a_control(perf, page):
    profiles.mixed("cycles", "instructions").write()
    show(perf, page, *profiles.SYMBOLS)
    page.click("#invert")
    page.press(ENTER, DOWN, ENTER)
    assert page.text("#place").startswith("Zoomed into") and "inverted=1" in page.driver.current_url
    page.click("#event option:nth-child(2)")
    page.press(ESCAPE, "i", DOWN)
    assert page.text("#place").startswith("Callers, with") and page.text("#tooltip")
    assert "of instructions" in page.text("#summary")


def test_arrows_move_in_the_table_and_tab_leads_to_buttons(perf, page):
    write(OLD)
    show(perf, page)
    page.click("#rows tbody tr")
    for keys, name in [(DOWN, "parse"), (DOWN * 9, "main"), (UP, "draw")]:
        page.press(keys)
        assert page.text("#details h2") == name and page.text("tr.chosen").endswith(name)
    page.press(ESCAPE, "/", TAB, ENTER)
    assert page.text("#place").startswith("Sampled functions")


def test_a_splitter_resizes_the_table(perf, page):
    write(OLD)
    show(perf, page)
    before, splitter = page.box("#panels"), page.box("#graph + .splitter")
    page.drag((300, splitter["y"] + 2), (300, splitter["y"] + 2 - 3 * ROW_HEIGHT))
    assert page.box("#panels")["height"] == before["height"] + 3 * ROW_HEIGHT
