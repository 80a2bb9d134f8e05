"""A program whose right profile is known is reported so, whichever tool records or reports."""
import pytest

from support.reports import samples_by


@pytest.mark.parametrize("reporter", ["perf", "upstream"])
@pytest.mark.parametrize("recorder", ["perf", "upstream"])
def test_split_of_75_and_25(request, program, recorder, reporter):
    """The kernel is left out, since its share grows with the machine's load."""
    request.getfixturevalue(recorder)(
        "record", "-o", "perf.data", "-g", "-e", "cpu-clock:u", program("split.c"), 400)
    counts = samples_by(request.getfixturevalue(reporter), "perf.data")
    both = counts["heavy"] + counts["light"]
    assert both > 0.85 * sum(counts.values()) > 400
    assert counts["heavy"] / both == pytest.approx(0.75, abs=0.05)
