"""The page works in Firefox too."""
from pathlib import Path

from support.firefox import firefox
from support.timelines import server


def test_firefox_draws_selects_zooms_and_goes_back(perf, tmp_path_factory):
    def text(selector):
        return browser.run(f"return document.querySelector('{selector}').textContent")

    def place(selector, fraction, below_top):
        box = browser.run(
            f"return document.querySelector('{selector} canvas').getBoundingClientRect().toJSON()")
        return box["x"] + fraction * box["width"], box["y"] + below_top

    server().write()
    perf("flamegraph")
    with firefox(tmp_path_factory.mktemp("firefox")) as browser:
        browser.send("Navigate", url=Path("flamegraph.html").absolute().as_uri() + "#thread=pid100")
        browser.wait_until("document.body.getAttribute('aria-busy') === 'false'")
        assert text("#summary") == "3.00 s of cpu-clock in 3,000 samples"
        browser.drag(place("#tracks", 0.45, 30), place("#tracks", 0.5, 30))
        assert text("#rows td[title]") == "sweep"
        assert text("#time-option").startswith("--time 5001.")
        browser.drag(*[place("#graph", 0.5, 70)] * 2)
        assert text("#place").startswith("Zoomed into sweep: 100.00%")
        assert text("#callers td:last-child") == "main"
        browser.send("ExecuteAsyncScript", script="requestAnimationFrame(arguments[0])", args=[])
        assert browser.run("return document.querySelector('#graph canvas').getContext('2d')"
                           ".getImageData(200, 62, 1, 1).data[0]") > 200
        browser.run("history.back()")
        browser.wait_until("document.querySelector('#details').hidden")
        assert text("#place") == "Callers, with what they call below"
