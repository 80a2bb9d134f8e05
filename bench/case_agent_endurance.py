"""The agent's memory and disk over 20 minutes of processes that start and end."""
import os
import time

from case_agent import running
from harness import Bench, verdict

MINUTES = int(os.environ.get("AGENT_MINUTES", "20"))
MOST_GROWTH_MEGABYTES = 2
# Besides many short commands, each turn runs a Python and a binary that never ran before.
CHURN = """
for ((turn = 0; ; turn++)); do
    for _ in {1..40}; do /bin/true; done
    /usr/bin/python3 -Sc 'sum(range(1000000))'
    { cat ./churned; echo $turn; } >churned-$turn
    chmod +x churned-$turn; ./churned-$turn 20; sleep 0.3; rm churned-$turn
done
"""


def run(bench: Bench) -> bool:
    source = os.path.join(os.path.dirname(__file__), "../tests/programs/split.c")
    bench.run(["gcc", "-O1", "-Wl,--build-id=none", "-o", "churned", os.path.abspath(source)])
    peaks: list[tuple[float, float]] = []
    print("\nperf agent --push --interval 1s --keep 1m. The most in each minute:")
    with running(bench, ["--interval", "1s", "--keep", "1m"], ["bash", "-c", CHURN]) as agent:
        for minute in range(1, MINUTES + 1):
            readings = []
            for _ in range(60):
                time.sleep(1)
                # The kernel may take back pages of files, which would hide a leak.
                readings.append((agent.megabytes("RssAnon"), agent.disk_megabytes()))
            memory, disk = (max(reading[kind] for reading in readings) for kind in (0, 1))
            peaks.append((memory, disk))
            print(f"  {minute:2} {memory:6.1f} MB of its own, {disk:6.1f} MB on disk", flush=True)
    early, late = peaks[1:MINUTES // 4 + 2], peaks[-(MINUTES // 4 + 1):]
    growth = [max(peak[kind] for peak in late) - max(peak[kind] for peak in early)
              for kind in (0, 1)]
    met = max(growth) <= MOST_GROWTH_MEGABYTES
    print(f"  From the first quarter to the last: memory {growth[0]:+.1f} MB,",
          f"disk {growth[1]:+.1f} MB ({verdict(met, f'{MOST_GROWTH_MEGABYTES} MB')})")
    return met
