"""Recordings whose flame graphs are known exactly."""
import base64
import gzip
import re
from pathlib import Path

from support import perfdata as pd
from support.exact_profiles import Binary, profile
from support.profiles import TEXT

# In milliseconds.
OLD = {"main": 10, "main;parse": 5, "main;parse;parse": 25, "main;parse;copy": 10,
       "main;draw": 20, "main;draw;copy": 30}
NEW = {"main": 10, "main;parse": 5, "main;parse;parse": 25, "main;draw": 20, "main;draw;copy": 130}
AWKWARD_NAMES = ["</script><b>bold</b>", "<!--<script>", "a&amp;\"b'", "]]></title>", "{{script}}",
                 "__proto__", "größe_関数_🔥\uffff", "x$&\\u0041"]


def page_text(path="flamegraph.html"):
    """All that a page says, with the names that it holds compressed."""
    def names(found):
        return gzip.decompress(base64.b64decode(found[0])).partition(b"\0")[0].decode()

    text, count = re.subn(r'(?<=octet-stream">)[^<]+', names, Path(path).read_text())
    assert count == 1
    return text


def write(costs, path="perf.data", binary="app", **details):
    names = sorted({name for stack in costs for name in stack.split(";")})
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    profile(Binary(f"{binary}-{len(''.join(names))}", names), costs, **details).write(path)


def named(names, stacks=None, comm="app"):
    """Kernel functions, named by ./kallsyms. stacks are lists of indexes, the sampled one first."""
    Path("kallsyms").write_text("".join(
        f"{TEXT + 64 * index:016x} T {name}\n"
        for index, name in enumerate(["_text", *names, "_end"])), encoding="utf-8")
    data = pd.Recording()
    data.event("cycles", sample_type=pd.BASIC | pd.CALLCHAIN)
    data.kernel_mmap()
    data.comm(comm)
    for stack in stacks or [[index] for index in range(len(names))]:
        chain = [TEXT + 64 * index + 72 for index in stack]
        data.sample(chain[0], cpumode=pd.KERNEL, callchain=[pd.CONTEXT_KERNEL, *chain])
    data.write()
