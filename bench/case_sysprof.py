"""How much misc.sysprof slows a Lua program, beside LuaJIT's own jit.p."""
import shutil
import statistics

from harness import ROOT, Bench

MOST_SLOWDOWN = 0.02
ROUNDS_PER_RUN = 80


def slowdown(ratios: list[float]) -> str:
    """The median, and its 95% interval from the quartiles, as a notched box plot has it."""
    low, middle, high = statistics.quantiles(ratios)
    return f"{middle - 1:+.1%} ± {1.57 * (high - low) / len(ratios) ** 0.5:.1%}"


def run(bench: Bench) -> bool:
    if not (shutil.which("luajit") and (bench.build / "misc.so").exists()):
        print("sysprof: not measured; install luajit and libluajit-5.1-dev")
        return False
    print("\nCPU time of a Lua program, profiled every 10 ms:")
    met = True
    for jit in ("on", "off"):
        output = bench.run([
            "env", f"LUA_CPATH={bench.build}/?.so", "luajit", f"-j{jit}", "-l", "misc",
            str(ROOT / "bench/workloads/sysprof.lua"), str(ROOT / "tests/lua/workloads.lua"),
            str(ROUNDS_PER_RUN * bench.runs)])
        rounds = [list(map(float, line.split())) for line in output.stdout.splitlines()]
        ours, theirs = ([seconds[column] / seconds[0] for seconds in rounds] for column in (1, 2))
        switching = statistics.median(seconds[3] for seconds in rounds)
        is_fast = statistics.median(ours) - 1 < MOST_SLOWDOWN
        print(f"  JIT {jit:<3}  misc.sysprof mode C {slowdown(ours)} "
              f"({MOST_SLOWDOWN:.0%}: {'met' if is_fast else 'MISSED'}), jit.p {slowdown(theirs)}; "
              f"start and stop take {switching * 1e3:.1f} ms", flush=True)
        met &= is_fast
    return met
