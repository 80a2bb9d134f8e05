// usage: node busy.js CPU-SECONDS. Keeps the parser, the JIT, the collector and libraries busy.
const crypto = require('crypto');
const fs = require('fs');
const zlib = require('zlib');

const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
const tree = (depth) => (depth ? { left: tree(depth - 1), right: tree(depth - 1), depth } : null);
const loops = 'for (let k = 0; k < 9; k++) { a += k; }'.repeat(50);

const cpuSeconds = ({ user, system }) => (user + system) / 1e6;

for (let round = 0; cpuSeconds(process.cpuUsage()) < Number(process.argv[2]); round++) {
  fibonacci(18);
  JSON.parse(JSON.stringify(tree(9)));
  new Function('a', `${loops} return a + ${round};`)(1);
  'abc def '.repeat(500).replace(/(\w+) (\w+)/g, (_, a, b) => b + a).split('')
    .sort((a, b) => (a < b ? -1 : 1));
  crypto.createHash('sha1').update(zlib.gzipSync(fs.readFileSync(__filename))).digest();
}
