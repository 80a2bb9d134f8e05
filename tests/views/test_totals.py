"""Every view of one recording has the same totals, which are worked out here from its stacks.

tests/page/test_page_totals.py holds the page to them.
"""
import itertools
import json
import re
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from support import perfdata as pd
from support import places, profiles
from support.exact_profiles import MILLISECOND, Binary, profile
from support.exports import READERS, Pprof, export
from support.reports import rows

KERNEL_LIMIT = 127
AT_THE_LIMIT = ";".join(["emit"] + ["parse"] * (KERNEL_LIMIT - 1))
# The root is first, and "a>b" is an address in b where it is inlined into a.
STACKS = ["main", "main>step", "main>step>mix", "main>step;parse", "main;parse;parse>mix",
          "main>step>mix;parse>mix;emit", "main;emit;sys_read;copy", "main>step;sys_read",
          "start;dispatch;copy", "[truncated];parse>mix", "[truncated];emit;sys_read", AT_THE_LIMIT,
          "main;[libgone.so]", "main;[libgone.so];[libgone.so];emit", "main>step;[unknown]",
          "[unknown];parse"]
THREADS = {100: "app", 101: "worker", 102: "writer"}
INLINED, UNNAMED = {"step", "mix"}, {"[libgone.so]", "[unknown]"}
# Under a second in all, so that the page shows every figure in full.
SAMPLES = [(stack, tid, MILLISECOND * (1 + number * 7 % 11)) for number, (_, stack, tid) in
           enumerate(itertools.product(range(2), STACKS, THREADS))]


@pytest.fixture(autouse=True)
def recording(workdir, program):
    data, address = places.begin(program)
    Path("kallsyms").write_text(profiles.symbol_list())
    data.kernel_mmap()
    data.mmap("/missing/libgone.so", 0x400000, 0x10000)
    for tid in list(THREADS)[1:]:
        data.fork(pd.PID, tid=tid)
        data.comm(THREADS[tid], tid=tid)
    address |= {"[truncated]": 0x7FFFDEAD00000001, "[libgone.so]": 0x400100, "[unknown]": 0x1234}
    for number, (stack, tid, period) in enumerate(SAMPLES):
        frames = stack.split(";")[::-1]
        kernel = [profiles.address(name) for name in frames if name in profiles.FUNCTIONS]
        user = [address[name] for name in frames[len(kernel):]]
        data.sample((kernel + user)[0], period, pd.KERNEL if kernel else pd.USER, tid=tid,
                    callchain=[pd.CONTEXT_KERNEL] * bool(kernel) + kernel
                    + [pd.CONTEXT_USER] * bool(user) + user, time=(200 + number) * 10**7)
    data.write()
    shutil.copy("perf.data", "perf.data.old")


def add_up(weighted_stacks):
    """Takes pairs of (thread, root, ..., leaf) and a period."""
    totals = {"period": 0, "threads": Counter(), "self": Counter(), "total": Counter()}
    for (thread, *names), period in weighted_stacks:
        totals["period"] += period
        totals["threads"][thread] += period
        totals["self"][[name for name in names if name not in INLINED][-1]] += period
        totals["total"].update(dict.fromkeys(names, period))
    return totals


def true_totals(inline, marks_the_limit):
    def names(stack):
        cut = ["[truncated]"] * (marks_the_limit and stack == AT_THE_LIMIT)
        return cut + [name for name in re.split("[;>]", stack) if inline or name not in INLINED]

    totals = add_up(((THREADS[tid], *names(stack)), period) for stack, tid, period in SAMPLES)
    return {**totals, "samples": len(SAMPLES), "total of the named": named(totals["total"])}


def named(costs):
    return Counter({name: cost for name, cost in costs.items() if name not in UNNAMED})


def function_name(symbol, binary):
    if symbol and not symbol.startswith(("0x", "[unknown]")):
        return symbol.removesuffix(" (inlined)")
    return f"[{Path(binary or 'unknown').name.strip('[]')}]"


def report(perf, *options):
    table, = json.loads(perf("report", "--json", "-g", "none", *options).stdout)["tables"]
    totals = {"threads": Counter(), "self": Counter()}
    total = Counter()
    for row in table["rows"]:
        name, (counts,) = function_name(row["symbol"], row["dso"]), row["counts"]
        totals["threads"][row["comm"]] += counts["period"]
        totals["self"][name] += counts["period"]
        total[name] += counts.get("period_children", 0)
    if "--children" in options:
        # Unnamed code has a row for each address, and one stack may count in several.
        totals["total of the named"] = named(total)
    event, = table["events"]
    return {**totals, "samples": event["samples"], "period": event["period"]}


def report_text(perf, *options):
    text = perf("report", "--stdio", "-g", "none", "-F", "sample,period,dso,sym", "-t", "|",
                "--no-children", *options).stdout
    totals = {"samples": 0, "period": int(re.search(r"\(approx\.\): (\d+)", text)[1]),
              "self": Counter()}
    for samples, period, binary, symbol in (row.split("|") for row in rows(text)):
        totals["samples"] += int(samples)
        totals["self"][function_name(symbol[4:].strip(), binary.strip())] += int(period)
    return totals


def script(perf, *options):
    samples = [json.loads(line) for line in perf("script", "--json", *options).stdout.splitlines()]
    return {"samples": len(samples), **add_up(
        ((sample["comm"], *(function_name(frame["symbol"], frame["dso"])
                            for frame in sample["stack"][::-1])), sample["period"])
        for sample in samples)}


def diff(perf, *options):
    costs = Counter()
    for row in rows(perf("diff", "-p", "-t", "|", *options).stdout):
        _, before, _, after, binary, symbol = (cell.strip() for cell in row.split("|"))
        assert before == after
        costs[function_name(symbol[4:], binary)] += int(after)
    return {"period": sum(costs.values()), "self": costs}


def verdict(perf, *_):
    """It has no option for inlined calls, since it judges only Self."""
    found = json.loads(perf("diff", "--check", "--json", *profiles.SYMBOLS, status=None).stdout)
    assert all(row["before"] == row["after"] for row in [found["total"], *found["functions"]])
    return {"period": found["total"]["after"], "self": Counter(
        {function_name(row["name"], row["binary"]): row["after"] for row in found["functions"]})}


def exported(form, perf, *options):
    data = export(perf, form, *options)
    totals = add_up(READERS[form](data).items())
    if form == "pprof":
        totals["samples"] = sum(Pprof(data).stacks(column=0).values())
    return totals


VIEWS = {"report": lambda perf, *options: report(perf, "--no-children", *options),
         "report --children": lambda perf, *options: report(perf, "--children", *options),
         "report --stdio": report_text, "script": script, "diff": diff, "verdict": verdict,
         **{form: partial(exported, form) for form in READERS}}


@pytest.mark.parametrize("inline", [False, True], ids=["no-inline", "inline"])
@pytest.mark.parametrize("view", VIEWS)
def test_every_view_has_the_true_totals(perf, view, inline):
    found = VIEWS[view](perf, *profiles.SYMBOLS, "--inline" if inline else "--no-inline")
    # Like upstream's, these two add no frame to a stack that the kernel cut.
    expected = true_totals(inline, marks_the_limit=not view.startswith(("report", "script")))
    assert found == {part: expected[part] for part in found}


def test_a_renamed_clone_is_one_function_in_the_table_and_the_verdict(perf):
    for path, clone in ("old", "solve.isra.0"), ("new", "solve.constprop.0"):
        profile(Binary(f"{path}-build/app", ["main", clone]), {"main": 100, clone: 100}).write(path)
    found = json.loads(perf("diff", "--check", "--json", "old", "new", status=None).stdout)
    assert {row["name"]: row["change"] for row in found["functions"]} == {"main": 0, "solve": 0}
    table = [row.split() for row in rows(perf("diff", "old", "new").stdout)]
    assert sorted((row[-1].split(".")[0], *row[:2]) for row in table) == [
        ("main", "50.00%", "+0.00%"), ("solve", "50.00%", "+0.00%")]
    for typed in "solve", "solve.isra.0":
        [row] = rows(perf("diff", "-S", typed, "old", "new").stdout)
        assert row.split()[:2] == ["50.00%", "+0.00%"]


def test_versions_of_a_library_that_ran_side_by_side_stay_apart(perf):
    libraries = [Binary(f"libz.so.{n}", [f"only_in_{n}", "pack"]) for n in (1, 2)]
    for path, share in ("old", 90), ("new", 10):
        profile(libraries, {"only_in_1": share, "only_in_2": 100 - share}).write(path)
    table = [row.split() for row in rows(perf("diff", "-s", "dso", "old", "new").stdout)]
    assert sorted(table) == [["10.00%", "+80.00%", "libz.so.2"], ["90.00%", "-80.00%", "libz.so.1"]]
