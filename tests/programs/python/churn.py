"""
usage: churn.py FILE SECONDS. Writes a program to FILE and runs it. Its chain of calls changes every
few microseconds, in every way that Python has to make one. Each line says what it may call.
"""
import random
import sys

from spent_time import steps

LEVELS, WIDTH = 7, 5
CALLS = [
    "f_{0}()  # f_{0}",
    "list(map(g_{0}, ONE))  # g_{0}",
    "sorted(ONE, key=g_{0})  # g_{0}",
    "for _ in relay_{0}(): pass  # relay_{0}",
    "sum(relay_{0}())  # relay_{0}",
    "C_{0}()  # init_{0}",
    "SHARED_{0}.value  # g_{0}",
    "SHARED_{0}[0]  # item_{0}",
    "for _ in wait_{0}().__await__(): pass  # wait_{0}",
    "catch_{0}()  # catch_{0}",
    "eval(compile('f_{0}()', 'made_{0}', 'eval'))  # made_{0}",
]
FUNCTIONS = """
def g_{0}(unused):
    return f_{0}()  # f_{0}
def item_{0}(self, index):
    return f_{0}()  # f_{0}
def init_{0}(self):
    f_{0}()  # f_{0}
def produce_{0}():
    yield 1
    f_{0}()  # f_{0}
    yield 2
def relay_{0}():
    yield from produce_{0}()  # produce_{0}
async def inner_{0}():
    f_{0}()  # f_{0}
async def wait_{0}():
    await inner_{0}()  # inner_{0}
def fail_{0}():
    f_{0}()  # f_{0}
    raise KeyError
def catch_{0}():
    try:
        fail_{0}()  # fail_{0}
    except KeyError:
        pass
class C_{0}:
    __init__, __getitem__, value = init_{0}, item_{0}, property(g_{0})
SHARED_{0} = object.__new__(C_{0})
"""


def write_program():
    chance = random.Random(1)
    lines = ["ONE = [1]"]
    for level in range(LEVELS):
        for column in range(WIDTH):
            lines += [FUNCTIONS.format(f"{level}_{column}"), f"def f_{level}_{column}():"]
            for _ in range(2 if level else 0):
                # Compiling is slow, so it stays near the root.
                call = chance.choice(CALLS if level > LEVELS - 3 else CALLS[:-1])
                lines.append("    " + call.format(f"{level - 1}_{chance.randrange(WIDTH)}"))
            lines.append("    return 1")
    lines.append("def root():")
    for call in CALLS:
        lines.append("    " + call.format(f"{LEVELS - 1}_{chance.randrange(WIDTH)}"))
    return "\n".join(lines) + "\n"


def main(path, seconds):
    with open(path, "w") as file:
        file.write(write_program())
    names = {}
    exec(compile(write_program(), path, "exec"), names)
    for _ in steps(seconds):
        names["root"]()


main(sys.argv[1], float(sys.argv[2]))
