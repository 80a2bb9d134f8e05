// usage: node words.js ROUNDS. Makes up words, counts them and ranks them, 20 calls deep.
function rank(depth) {
  if (depth > 0)
    return rank(depth - 1) + 1;
  const counts = new Map();
  for (let i = 0, state = 1; i < 50000; i++) {
    state = (state * 75 + 74) % 65537;
    const word = `word${state % 5003}`;
    counts.set(word, (counts.get(word) || 0) + 1);
  }
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a))[0].length;
}

for (let round = Number(process.argv[2]); round > 0; round--)
  console.log(rank(20));
