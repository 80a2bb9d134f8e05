"""usage: words.py ROUNDS. Makes up words, counts them and ranks them, 20 calls deep."""
import sys
import time


def rank(depth: int) -> int:
    if depth > 0:
        return rank(depth - 1) + 1
    counts: dict[str, int] = {}
    state = 1
    for _ in range(50000):
        state = (state * 75 + 74) % 65537
        word = f"word{state % 5003}"
        counts[word] = counts.get(word, 0) + 1
    return len(sorted(counts, key=lambda word: counts[word])[0])


start = time.monotonic()
for _ in range(int(sys.argv[1])):
    rank(20)
print(f"took {time.monotonic() - start}")
