"""Sides of a comparison whose costs are known exactly."""
import json
from pathlib import Path

from support.exact_profiles import profile

USUAL = {"main;load;parse": 60, "main;parse": 40, "main;solve": 300, "main;emit": 100}
NAMES = ["main", "load", "parse", "solve", "emit", "helper", "other", "tiny"]
CALM = [1.00, 1.01, 0.99, 1.00, 1.00]
NOISY = [1.0, 1.2, 0.8, 1.1, 0.9]


def write_side(folder, binaries, costs, speeds=CALM, starts=None, edit=None, **options):
    for number, speed in enumerate(speeds, 1):
        scaled = {path: round(count * speed) for path, count in costs.items()}
        data = profile(binaries, scaled, start=10**9 * (starts[number - 1] if starts else 1),
                       **options)
        if edit:
            edit(data)
        Path(folder, str(number)).mkdir(parents=True, exist_ok=True)
        data.write(f"{folder}/{number}/perf.data")


def check(perf, status, *options):
    return json.loads(perf("diff", "--check", "--json", *options, "old", "new",
                           status=status).stdout)


def findings(verdict):
    return {row["name"]: row["finding"] for row in verdict["functions"] if row["finding"] != "same"}


def counter(verdict, name):
    return next(row for row in verdict["counters"] if row["name"] == name)
