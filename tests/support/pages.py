"""Points at the flame graph's page and reads it, through support.chromium."""
import json
from collections import Counter

# WebDriver's codes.
BACKSPACE, TAB, ENTER, ESCAPE, LEFT, UP, RIGHT, DOWN = (
    "\ue003\ue004\ue007\ue00c\ue012\ue013\ue014\ue015")
ROW_HEIGHT = 20
# Of the timeline: the height of its ruler, and the width of its names.
AXIS, LABELS = 18, 170
# Of the light theme.
MATCH, ACCENT = [0xd7, 0xa9, 0xff], [0x8a, 0x35, 0xd6]


def show(perf, page, *arguments, view=""):
    perf("flamegraph", *arguments)
    page.open("flamegraph.html", view)


def aim(page, fraction, row):
    """Rows count from the first in sight."""
    page.settle()
    box = page.box("#graph canvas")
    return box["x"] + fraction * box["width"], box["y"] + (row + 0.5) * ROW_HEIGHT


def point(page, fraction, row, click=False):
    page.point(*aim(page, fraction, row), click)
    return page.text("#tooltip")


def colours(page, panel, fraction):
    """A column of the panel's canvas, from the top."""
    page.settle()
    values = page.run(
        "const canvas = document.querySelector(arguments[0] + ' canvas');"
        "const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');"
        "copy.drawImage(canvas, 0, 0);"
        "return [...copy.getImageData(arguments[1] * canvas.width, 0, 1, canvas.height).data]",
        panel, fraction)
    return [values[at:at + 3] for at in range(0, len(values), 4)]


def colour(page, fraction, row, below_top=2):
    return colours(page, "#graph", fraction)[row * ROW_HEIGHT + below_top]


def spot(page, share, y, left=LABELS):
    """At a share of the time in sight."""
    page.settle()
    box = page.box("#tracks canvas")
    return box["x"] + left + share * (box["width"] - left), box["y"] + y


def column(page, share, left=LABELS):
    width = page.box("#tracks canvas")["width"]
    return colours(page, "#tracks", (left + share * (width - left)) / width)


def drag(page, start, end):
    page.drag(spot(page, start, AXIS + 5), spot(page, end, AXIS + 5))
    return page.text("#time-option").split()


def rows(page, table="#rows"):
    """The cells that are in sight."""
    return [line.split("\t") for line in page.texts(f"{table} tbody tr")]


def exact_figures(page):
    """Those behind the table, which rounds them."""
    found = page.run("return {...page.slice.total, rows: page.table.rows.map(row =>"
                     "[page.profile.functions[row.id].name, row.self.after, row.total.after])}")
    listed = [row for row in found["rows"] if row[0] not in ("[blocked]", "[runnable]")]
    return {"period": found["after"], "samples": found["samples"],
            "self": Counter({name: own for name, own, _ in listed}),
            "total": Counter({name: total for name, _, total in listed})}


def reported_figures(perf, *options, event=None):
    tables = json.loads(perf("report", "--json", "--children", "-g", "none", "-s", "sym",
                             *options).stdout)["tables"]
    table = next(each for each in tables if event in (None, each["events"][0]["name"]))
    costs = {row["symbol"]: row["counts"][0] for row in table["rows"]}
    return {"period": table["events"][0]["period"], "samples": table["events"][0]["samples"],
            "self": Counter({name: cost["period"] for name, cost in costs.items()}),
            "total": Counter({name: cost["period_children"] for name, cost in costs.items()})}
