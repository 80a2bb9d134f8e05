"""How long perf probe takes to find places. Nothing is added to the kernel."""
import re
import shutil

from harness import Bench


def run(bench: Bench) -> bool:
    libc = re.findall(r"/\S+/libc\.so\S*", bench.run(["ldd", bench.perf]).stdout)[0]
    searches = {
        "a function of libc": ["-x", libc, "-D", "malloc"],
        "a return in libc": ["-x", libc, "-D", "malloc%return"],
        "the functions of node": ["-x", shutil.which("node") or "node", "-F"],
    }
    print("\nperf probe finds:")
    for name, arguments in searches.items():
        ours, theirs = bench.measure([[tool, "probe", *arguments]
                                      for tool in (bench.perf, bench.upstream)], bench.runs)
        print(f"  {name:<22} {ours.seconds * 1000:5.0f} ms against {theirs.seconds * 1000:5.0f} ms "
              f"({theirs.seconds / ours.seconds:.1f}x), "
              f"{ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB")
    return True
