// Figures as text, and text as elements. Names reach the page only as text nodes.
/* exported part, element, listOf, formatCost, formatShare, formatChange, changeClass, counted, compileSearch */
"use strict";

/**
 * @param {string} selector
 * @returns {HTMLElement}
 */
function part(selector) {
	return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} content
 * @returns {HTMLElement}
 */
function element(tag, className, ...content) {
	const made = document.createElement(tag);
	made.className = className;
	made.append(...content);
	return made;
}

/**
 * @param {(string | Node)[][]} entries Each is a name, followed by what describes it.
 * @returns {HTMLElement}
 */
function listOf(entries) {
	return element("dl", "", ...entries.flatMap(([name, ...rest]) => [element("dt", "", name), element("dd", "", ...rest)]));
}

/** @typedef {"time" | "bytes" | "count"} Unit Time is in nanoseconds. */

/**
 * @param {number} value
 * @returns {string} As readable_bytes() has it.
 */
function formatBytes(value) {
	const units = [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"];
	let unit = 0;
	for (; value >= 1023.5 && unit < units.length - 1; unit++)
		value /= 1024;
	return value.toFixed(unit && value < 99.95 ? 1 : 0) + (value ? units[unit] : "");
}

/**
 * @param {number} value
 * @param {Unit} kind
 * @returns {string}
 */
function formatCost(value, kind) {
	if (kind === "bytes")
		return formatBytes(value);
	const units = kind === "time" ? [" ns", " µs", " ms", " s"] : ["", " k", " M", " G", " T"];
	let unit = 0;
	for (; value >= 999.5 && unit < units.length - 1; unit++)
		value /= 1000;
	if (!unit && Number.isInteger(value))
		return value + (value ? units[0] : "");
	return value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + units[unit];
}

/**
 * @param {number} some
 * @param {number} whole
 * @returns {string}
 */
function formatShare(some, whole) {
	const percent = whole ? 100 * some / whole : 0;
	return percent > 0 && percent < 0.005 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

/**
 * @param {Cost} cost
 * @returns {"more" | "less" | ""} Sums that differ only by rounding are the same.
 */
function changeClass({ before, after }) {
	return Math.abs(after - before) <= 1e-12 * before ? "" : after > before ? "more" : "less";
}

/**
 * @param {Cost} cost
 * @param {Unit} unit
 * @param {boolean} [withRatio]
 * @returns {string}
 */
function formatChange(cost, unit, withRatio) {
	if (!changeClass(cost))
		return withRatio ? "no change" : "0";
	const sign = cost.after > cost.before ? "+" : "−", size = Math.abs(cost.after - cost.before);
	const ratio = !cost.before ? "new" : !cost.after ? "gone" : sign + formatShare(size, cost.before);
	return sign + formatCost(size, unit) + (withRatio ? ` (${ratio})` : "");
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
function counted(count, noun) {
	return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Plain text is the default because C++ names are full of what a pattern would take for syntax.
 * @param {string} query
 * @returns {(name: string) => boolean}
 * @throws {SyntaxError}
 */
function compileSearch(query) {
	const slashed = /^\/(.+)\/(i?)$/.exec(query);
	const pattern = slashed ? new RegExp(slashed[1], slashed[2]) :
		new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
	return name => pattern.test(name);
}
