"""The CPU samples beside a heap profile."""
import re

import pytest


@pytest.mark.parametrize("options, rate", [([], 1000), (["-F", "300"], 300)])
def test_their_rate(perf, options, rate):
    perf("record", "-o", "perf.data", "--heap", *options, "true")
    assert int(re.search(r"sample_freq=(\d+)", perf("evlist", "-F").stdout)[1]) == rate
