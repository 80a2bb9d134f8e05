"""Reads the text of perf report."""
import re
from collections import Counter


def rows(text):
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


def samples_by(tool, path, key="sym", *options):
    """The number of samples for each value of one sort key."""
    text = tool("report", "-i", path, "--stdio", "--no-children", "-g", "none",
                "-F", f"sample,{key}", "-t", "\t", *options).stdout
    counts = Counter()
    for line in rows(text):
        count, value = line.split("\t")
        counts[re.sub(r"^\[.\] ", "", value.strip())] += int(count)
    return counts


def comparable(text):
    """Without the intended differences of Documentation/compatibility.md."""
    text = re.sub(r"^# \(.*\)$", "# (Tip)", text, flags=re.M)
    return re.sub(r"\[[k.]\] (0x[0-9a-f]{16}|0{16})", r"[?] \1", text)
