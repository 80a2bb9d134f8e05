"""usage: fleeting.py SECONDS. Runs chains of long functions, each once, as imports do."""
import marshal
import sys
import time

DEPTH = 10
source = "def f0():\n    sum(range(50000))\n" + "".join(
    f"def f{number}():\n" + "    x = 1\n" * 200 + f"    f{number - 1}()\n"
    for number in range(1, DEPTH + 1))
stored = marshal.dumps(compile(source, "made", "exec"))
end, turn = time.thread_time() + float(sys.argv[1]), 0
while time.thread_time() < end:
    turn += 1
    names = {}
    exec(marshal.loads(stored), names)
    for number in range(DEPTH + 1):
        function = names[f"f{number}"]
        function.__code__ = function.__code__.replace(co_firstlineno=turn)
    names[f"f{DEPTH}"]()
    names.clear()
