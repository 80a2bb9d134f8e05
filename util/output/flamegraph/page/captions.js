// What the page says around the graph: the summary, the legend and the tooltip.
/* global part, element, listOf, formatCost, formatShare, formatChange, changeClass, counted */
/* exported KIND_NAMES, summaryOf, shortCost, placeOf, swatch, legendOf, describeFrame, showTooltip */
"use strict";

const TOOLTIP_GAP = 14;
/** @type {Record<Kind, string>} */
const KIND_NAMES = {
	native: "native", inlined: "inlined", kernel: "kernel", jit: "JIT or interpreted", unknown: "no symbol",
	command: "command", blocked: "blocked", runnable: "runnable", waiting: "blocked or runnable", merged: "small calls",
};

/**
 * @param {Slice} slice
 * @returns {string}
 */
function summaryOf({ event, total, profile }) {
	const [before, after] = [total.before, total.after].map(cost => formatCost(cost, event.unit));
	const { runs } = profile.settings;
	if (!profile.isComparison)
		return `${after} of ${event.name} in ${counted(total.samples, "sample")}`;
	return `${event.name}: ${before} before, ${after} after, ${formatChange(total, event.unit, true)}` +
		(runs[0] + runs[1] > 2 ? `; means of ${runs[0]} and ${counted(runs[1], "run")}` : "");
}

/**
 * @param {Slice} slice
 * @param {Cost} cost
 * @returns {string}
 */
function shortCost({ event, total, profile }, cost) {
	return profile.isComparison ?
		`${formatShare(cost.after, total.after)} of the new total, change ${formatChange(cost, event.unit, true)}` :
		`${formatShare(cost.after, total.after)}, ${formatCost(cost.after, event.unit)}`;
}

/**
 * @param {Graph} graph
 * @param {number[]} path That was asked for.
 * @returns {string}
 */
function placeOf({ tree, zoomed }, path) {
	const { merged, inverted } = tree.shape, { functions } = tree.slice.profile, words = [];
	if (merged >= 0)
		words.push(`${inverted ? "Callers" : "All calls"} of ${functions[merged].label}`);
	if (!zoomed.width)
		return ["No samples match these choices", ...words].join(". ");
	if (zoomed.depth < path.length)
		words.push(`${functions[path[path.length - 1]].label} has no samples here`);
	if (zoomed.parent)
		words.push(`Zoomed into ${functions[zoomed.id].label}`);
	return words.length ? `${words.join(". ")}: ${shortCost(tree.slice, zoomed.cost)}` :
		inverted ? "Sampled functions, with their callers below" : "Callers, with what they call below";
}

/**
 * @param {string} className
 * @param {string} background
 * @returns {HTMLElement}
 */
function swatch(className, background) {
	const made = element("i", className);
	made.style.background = background;
	return made;
}

/**
 * @param {Graph} graph
 * @returns {(string | HTMLElement)[]}
 */
function legendOf({ palette, changeScale, tree }) {
	const { profile, event, total } = tree.slice;
	/** @type {Kind[]} */
	const kinds = profile.isComparison ? ["kernel", "jit"] :
		["native", "inlined", "jit", "kernel", "blocked", "runnable", "unknown"];
	const keys = kinds.flatMap(kind => {
		const example = profile.functions.find(func => func.kind === kind);
		if (!example || (palette.ofState[kind] && !total.waiting))
			return [];
		const colour = palette.ofFunction(example);
		return [swatch("", profile.isComparison ? `linear-gradient(${palette.muted} 70%, ${colour} 0)` : colour),
			element(kind === "inlined" ? "em" : "span", "", KIND_NAMES[kind])];
	});
	if (total.waiting) {
		keys.push(swatch("", `linear-gradient(${palette.muted} 65%, ${palette.waitBar} 0)`),
			element("span", "", "share waiting"));
	}
	if (!profile.isComparison)
		return keys;
	const limit = formatCost(changeScale, event.unit);
	const colours = [-1, -0.5, 0, 0.5, 1].map(change => palette.ofChange(change));
	return [`−${limit}`, swatch("scale", `linear-gradient(to right, ${colours})`), `+${limit}`, ...keys];
}

/**
 * @param {Graph} graph
 * @param {Frame} frame
 * @returns {HTMLElement}
 */
function figuresOf({ tree, zoomed }, frame) {
	const { event, total, profile } = tree.slice;
	/** @type {(string | Node)[][]} */
	const entries = [];
	/** @type {(...entry: (string | Node)[]) => unknown} */
	const add = (...entry) => entries.push(entry);
	/** @type {(name: string, cost: Cost) => void} */
	const addCost = (name, cost) => {
		const amount = formatCost(cost.after, event.unit);
		if (profile.isComparison)
			add(name, `${formatCost(cost.before, event.unit)} → ${amount}, `,
				element("b", changeClass(cost), formatChange(cost, event.unit, true)));
		else
			add(name, element("b", "", amount), ` (${formatShare(cost.after, total.after)})`);
	};
	addCost("Total", frame.cost);
	if (frame.parent && !tree.shape.inverted)
		addCost("Self", tree.selfCost(frame));
	const { after, waiting, runnable } = frame.cost;
	if (waiting) {
		const whole = profile.isComparison ? "the frame, after" : "the frame";
		for (const [name, cost] of Object.entries({ "Waiting": waiting, "of it runnable": runnable }))
			add(name, `${formatCost(cost, "time")} (${formatShare(cost, after)} of ${whole})`);
	}
	if (zoomed.parent && frame.depth > zoomed.depth)
		add("Of the zoom", formatShare(frame.width, zoomed.width));
	add("Samples", frame.cost.samples.toLocaleString("en-US"));
	return listOf(entries);
}

/**
 * @param {Graph} graph
 * @param {Frame} frame
 * @returns {HTMLElement[]}
 */
function describeFrame(graph, frame) {
	const func = frame.parent && graph.tree.slice.profile.functions[frame.id];
	const origin = func ? [func.binary, func.kind === "native" ? "" : KIND_NAMES[func.kind]] : [];
	return [element("div", "name", func ? func.name : "all"), element("div", "faint", origin.filter(Boolean).join(", ")),
		figuresOf(graph, frame)];
}

/**
 * @param {HTMLElement[] | null} content Null keeps what it says.
 * @param {{x: number, y: number}} point
 */
function showTooltip(content, { x, y }) {
	const tooltip = part("#tooltip");
	if (content)
		tooltip.replaceChildren(...content);
	tooltip.hidden = false;
	const { offsetWidth, offsetHeight } = tooltip;
	const fitsBelow = y + TOOLTIP_GAP + offsetHeight <= innerHeight;
	tooltip.style.left = `${Math.max(0, Math.min(x + TOOLTIP_GAP, innerWidth - offsetWidth - TOOLTIP_GAP))}px`;
	tooltip.style.top = `${Math.max(0, fitsBelow ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - offsetHeight)}px`;
}
