"""usage: chores.py STEADY-STEPS CHANGED-STEPS MILLISECONDS-OF-SLEEP. Steps are in 50,000s."""
import sys
import time


def steady(steps):
    total = 0
    for i in range(steps):
        total = (total + i * 7) % 1000003  # STEADY
    return total


def changed(steps):
    total = 0
    for i in range(steps):
        total = (total + i * 5) % 1000003
    return total


def nap(milliseconds):
    time.sleep(milliseconds / 1000)


def main(words):
    nap(int(words[2]))
    return steady(int(words[0]) * 50000) + changed(int(words[1]) * 50000)


main(sys.argv[1:])
