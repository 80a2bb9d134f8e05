// usage: node chores.js MILLIONS-OF-STEADY-STEPS MILLIONS-OF-CHANGED-STEPS MILLISECONDS-OF-SLEEP
function steady(steps) {
	let sum = 0;
	for (let i = 0; i < steps; i++) sum = (sum + i * 7) % 1000003; // STEADY
	return sum;
}

function changed(steps) {
	let sum = 0;
	for (let i = 0; i < steps; i++) sum = (sum + i * 5) % 1000003;
	return sum;
}

function nap(milliseconds) {
	Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

function main(words) {
	nap(Number(words[2]));
	return steady(words[0] * 1e6) + changed(words[1] * 1e6);
}

main(process.argv.slice(2));
