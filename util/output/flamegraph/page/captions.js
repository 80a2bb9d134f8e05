// What the page says around the graph: the summary, the legend and the tooltip.
/* global element, formatCost, formatShare, formatChange, changeClass, counted */
/* exported summaryOf, shortCost, legendOf, showTooltip */
"use strict";

const TOOLTIP_GAP = 14;
/** @type {Record<Kind, string>} */
const KIND_NAMES = {
	native: "native", inlined: "inlined", kernel: "kernel", jit: "JIT", unknown: "no symbol", command: "command",
	blocked: "blocked", runnable: "runnable",
};

/**
 * @param {Slice} slice
 * @returns {string}
 */
function summaryOf({ event, total, profile }) {
	const [before, after] = [total.before, total.after].map(cost => formatCost(cost, event.isTime));
	const { runs } = profile.data;
	if (!profile.isComparison)
		return `${after} of ${event.name} in ${counted(total.samples, "sample")}`;
	return `${event.name}: ${before} before, ${after} after, ${formatChange(total, event.isTime, true)}` +
		(runs[0] + runs[1] > 2 ? `; means of ${runs[0]} and ${counted(runs[1], "run")}` : "");
}

/**
 * @param {Slice} slice
 * @param {Cost} cost
 * @returns {string}
 */
function shortCost({ event, total, profile }, cost) {
	return profile.isComparison ?
		`${formatShare(cost.after, total.after)}, ${formatChange(cost, event.isTime)}` :
		`${formatShare(cost.after, total.after)}, ${formatCost(cost.after, event.isTime)}`;
}

/**
 * @param {Graph} graph
 * @returns {(string | HTMLElement)[]}
 */
function legendOf({ palette, changeScale, tree }) {
	const { profile, event } = tree.slice;
	/** @type {(className: string, background: string) => HTMLElement} */
	const swatch = (className, background) => {
		const made = element("i", className);
		made.style.background = background;
		return made;
	};
	/** @type {Kind[]} */
	const kinds = profile.isComparison ? ["kernel", "jit"] :
		["native", "inlined", "jit", "kernel", "blocked", "runnable", "unknown"];
	const keys = kinds.flatMap(kind => {
		const example = profile.functions.find(func => func.kind === kind);
		if (!example)
			return [];
		const colour = palette.ofFunction(example);
		return [swatch("", profile.isComparison ? `linear-gradient(${palette.muted} 70%, ${colour} 0)` : colour),
			element(kind === "inlined" ? "em" : "span", "", KIND_NAMES[kind])];
	});
	if (!profile.isComparison)
		return keys;
	const limit = formatCost(changeScale, event.isTime);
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
	const list = element("dl", "");
	/** @type {(name: string, ...content: (string | Node)[]) => void} */
	const add = (name, ...content) => list.append(element("dt", "", name), element("dd", "", ...content));
	/** @type {(name: string, cost: Cost) => void} */
	const addCost = (name, cost) => {
		const after = formatCost(cost.after, event.isTime);
		if (profile.isComparison)
			add(name, `${formatCost(cost.before, event.isTime)} → ${after}, `,
				element("b", changeClass(cost), formatChange(cost, event.isTime, true)));
		else
			add(name, element("b", "", after), ` (${formatShare(cost.after, total.after)})`);
	};
	addCost("Total", frame.cost);
	if (frame.parent && !tree.shape.inverted)
		addCost("Self", tree.selfCost(frame));
	if (zoomed.parent && frame.depth > zoomed.depth)
		add("Of the zoom", formatShare(frame.width, zoomed.width));
	add("Samples", frame.cost.samples.toLocaleString("en-US"));
	return list;
}

/**
 * @param {HTMLElement} tooltip
 * @param {Graph} graph
 * @param {Frame} frame
 * @param {{x: number, y: number}} point
 */
function showTooltip(tooltip, graph, frame, { x, y }) {
	if (tooltip.hidden || frame !== graph.cursor) {
		const func = frame.parent && graph.tree.slice.profile.functions[frame.id];
		const origin = func ? [func.binary, func.kind === "native" ? "" : KIND_NAMES[func.kind]] : [];
		tooltip.replaceChildren(element("div", "name", func ? func.name : "all"),
			element("div", "faint", origin.filter(Boolean).join(", ")), figuresOf(graph, frame));
		tooltip.hidden = false;
	}
	const { offsetWidth, offsetHeight } = tooltip;
	const fitsBelow = y + TOOLTIP_GAP + offsetHeight <= innerHeight;
	tooltip.style.left = `${Math.max(0, Math.min(x + TOOLTIP_GAP, innerWidth - offsetWidth - TOOLTIP_GAP))}px`;
	tooltip.style.top = `${Math.max(0, fitsBelow ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - offsetHeight)}px`;
}
