"""The page has the totals that tests/views/test_totals.py holds every other view to."""
import re
from collections import Counter

import pytest

from support import profiles
from support.exact_profiles import MILLISECOND
from support.pages import rows, show
from views.test_totals import function_name, recording, true_totals  # noqa: F401


def nanoseconds(text):
    return round(float(text.removesuffix(" ms")) * MILLISECOND)


@pytest.mark.parametrize("option, view, inline", [
    ("--no-inline", "", False), ("--inline", "", True), ("--inline", "#inlined=0", False)])
def test_the_page_has_the_true_totals(perf, page, option, view, inline):
    show(perf, page, *profiles.SYMBOLS, option, view=view)
    summary = re.fullmatch(r"(.*) of cpu-clock in (\d+) samples", page.text("#summary"))
    found = {"period": nanoseconds(summary[1]), "samples": int(summary[2]), **{
        part: Counter({function_name(row[4], None): nanoseconds(row[column]) for row in rows(page)})
        for part, column in [("self", 1), ("total", 3)]}}
    expected = true_totals(inline, marks_the_limit=True)
    assert found == {part: expected[part] for part in found}
