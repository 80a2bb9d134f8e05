// usage: node split.js CPU-MILLISECONDS [FLAG-FILE]. Spends three quarters of its time in heavy(),
// which outer() calls, and a quarter in light(), which other() calls. It prints its pid first.
// Given a flag file, it creates it after that time, and goes on for as long as the file is there.
const fs = require("fs");

function heavy(count) {
	let sum = 0;
	for (let i = 0; i < count; i++)
		sum = (sum + i * 7) % 1000003;
	return sum;
}

function light(count) {
	let sum = 0;
	for (let i = 0; i < count; i++)
		sum = (sum + i * 7) % 1000003;
	return sum;
}

function outer(callee) {
	return callee(1500000) + 1;
}

function other(callee) {
	return callee(500000) + 1;
}

function main(milliseconds) {
	const end = process.cpuUsage().user + milliseconds * 1000;
	while (process.cpuUsage().user < end) {
		outer(heavy);
		other(light);
	}
}

// V8 inlines no call that has had several targets.
for (const callee of [() => 1, () => 2, () => 3, () => 4, () => 5]) {
	for (let i = 0; i < 20; i++) {
		outer(callee);
		other(callee);
	}
}
console.log(process.pid);
main(Number(process.argv[2]));
if (process.argv[3]) {
	fs.writeFileSync(process.argv[3], "");
	while (fs.existsSync(process.argv[3]))
		main(10);
}
