"""usage: fleeting.py SECONDS. Runs chains of long functions, each once, as imports do."""
import marshal
import sys

from spent_time import steps

DEPTH = 10
source = "def f0():\n    sum(range(50000))\n" + "".join(
    f"def f{number}():\n" + "    x = 1\n" * 200 + f"    f{number - 1}()\n"
    for number in range(1, DEPTH + 1))
stored = marshal.dumps(compile(source, "made", "exec"))
for turn, _ in enumerate(steps(float(sys.argv[1])), 1):
    names = {}
    exec(marshal.loads(stored), names)
    for number in range(DEPTH + 1):
        function = names[f"f{number}"]
        function.__code__ = function.__code__.replace(co_firstlineno=turn)
    names[f"f{DEPTH}"]()
    names.clear()
