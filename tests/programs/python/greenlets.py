"""usage: greenlets.py SECONDS. Works in turns on two greenlets, as gevent and SQLAlchemy do."""
import sys

from greenlet import getcurrent, greenlet

import split


def task():
    while True:
        split.callback(split.ROUND)
        getcurrent().parent.switch()


def resume(other, depth):
    return list(map(resume, [other], [depth - 1])) if depth else other.switch()


tasks = [greenlet(task), greenlet(task)]
for turn in range(round(float(sys.argv[1]) / split.ROUND)):
    resume(tasks[turn % 2], turn % 3)
