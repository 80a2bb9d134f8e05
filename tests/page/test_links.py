"""The page's address holds its view, and its menus agree with it."""
from support.exact_profiles import Binary, profile
from support.flames import NEW, OLD, write
from support.pages import ESCAPE, point, rows, show
from support.timelines import server


def seen(page):
    menus = page.run("return ['#event', '#thread'].map(menu =>"
                     "document.querySelector(menu).selectedOptions[0].text.trim())")
    return [*menus, page.run("return document.querySelector('#search').value"), rows(page),
            *map(page.text, ["#summary", "#place", "#matched", "#range", "#details"])]


def test_a_view_is_the_same_when_reloaded_sent_or_returned_to(perf, page):
    server().write()
    show(perf, page, view="#time=5000.5,5003.5")
    page.choose("#event", "offcpu-time")
    page.choose("#thread", "worker")
    point(page, 0.5, 3, click=True)
    page.press("/", "lo&ck#", ESCAPE, "/", "lock")
    view, address = seen(page), page.driver.current_url
    assert view[:3] == ["offcpu-time", "worker 101: 22.22%", "lock"]
    assert view[4:6] == ["2.00 s of offcpu-time in 3 samples", "Zoomed into serve: 100.00%, 2.00 s"]
    page.driver.refresh()
    page.wait_until("document.body.ariaBusy === 'false'")
    assert seen(page) == view
    page.driver.get("about:blank")
    page.driver.back()
    page.wait_until("document.body.ariaBusy === 'false'")
    assert seen(page) == view
    page.open("flamegraph.html", address[address.index("#"):])
    assert seen(page) == view


def test_back_undoes_one_step(perf, page):
    write(OLD)
    show(perf, page)
    point(page, 0.7, 2, click=True)
    point(page, 0.1, 3, click=True)
    page.press("/", "copy")
    for matched, place in [("", "Zoomed into copy"), ("", "Zoomed into parse"), ("", "Callers,")]:
        page.driver.back()
        page.wait_until(f"document.querySelector('#place').textContent.startsWith('{place}') &&"
                        "!document.querySelector('#search').value")
        assert page.text("#matched") == matched
    page.driver.forward()
    page.wait_until("document.querySelector('#place').textContent.includes('parse')")


def test_a_link_outlasts_a_new_page_and_nonsense_is_left_out(perf, page):
    binary = Binary("app", ["main", "parse", "draw", "copy", "added"])
    profile(binary, OLD).write()
    show(perf, page)
    point(page, 0.2, 3, click=True)
    link = "#" + page.driver.current_url.partition("#")[2]
    profile(binary, {**NEW, "main;added": 10}).write()
    show(perf, page, view=link)
    assert page.text("#place") == "Zoomed into copy: 65.00%, 130 ms"
    page.open("flamegraph.html", "#event=x&thread=__proto__&time=9,1&window=1e9,&zoom=..x&merge=%ff"
              "&at=tid100,x&width=before&function=constructor")
    assert page.text("#summary") == "200 ms of cpu-clock in 200 samples"
    assert page.text("#place") == "Callers, with what they call below"


def test_processes_and_threads_are_each_listed_once(perf, page):
    timeline = server()
    timeline.at(3500, timeline.data.comm, "renamed", tid=101)
    timeline.write()
    show(perf, page)
    assert [text.strip() for text in page.run(
        "return [...document.querySelector('#thread').options].map(option => option.text)")] == [
            "All threads (4)", "node 100, 3 threads: 85.71%", "renamed 101: 57.14%",
            "node 100: 28.57%", "idler 102: 0.00%", "node 200: 14.29%"]
    for choice, samples in [("node 100, 3", "3,000"), ("node 200", "500"), ("renamed", "2,000")]:
        page.choose("#thread", choice)
        assert page.text("#summary").endswith(f" in {samples} samples")


def test_the_zoom_outlasts_a_change_of_thread(perf, page):
    server().write()
    show(perf, page)
    point(page, 0.9, 3, click=True)
    assert page.text("#place") == "Zoomed into serve: 57.14%, 2.00 s"
    for choice, place in [("node 200", "Zoomed into serve: 100.00%, 500 ms"),
                          ("node 100:", "serve has no samples here. Zoomed into main"),
                          ("worker", "Zoomed into serve: 100.00%, 2.00 s")]:
        page.choose("#thread", choice)
        assert page.text("#place").startswith(place)


def test_programs_of_different_names_pair_in_a_comparison(perf, page):
    for side, costs in ("old", OLD), ("new", NEW):
        write(costs, f"{side}/a.data", comm=f"app-{side}")
        write({"main": 10}, f"{side}/b.data", comm="helper")
    show(perf, page, "--diff", "old", "-i", "new")
    page.choose("#thread", "app-old → app-new")
    assert page.text("#summary").startswith("cpu-clock: 50.0 ms before, 95.0 ms after")
