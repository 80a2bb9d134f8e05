// The frames of a slice. A frame's children are worked out only when it is wide enough to show
// them, so the work follows the size of the window.
/* global noCost */
/* exported Tree */
"use strict";

/**
 * @typedef {object} Frame
 * @property {number} id Of its function, or -1 at the root.
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {number} left In the unit of the cost, as is the width.
 * @property {number} width
 * @property {FullCost} cost
 * @property {Int32Array} calls That it stands for; at the root, those that its children do.
 * @property {Int32Array} stacks In step with them, if inverted: the stack that led to each.
 * @property {Frame[] | null} children
 */

/**
 * @typedef {object} Shape
 * @property {boolean} inverted
 * @property {number} merged The function at which every stack is to start, or -1.
 * @property {string} width "before", "after" or "both".
 */

class Tree {
	/**
	 * @param {Slice} slice
	 * @param {Shape} shape
	 */
	constructor(slice, shape) {
		this.slice = slice;
		this.shape = shape;
		/** By function; all zeroes between uses. */
		this.cursors = new Int32Array(slice.profile.functions.length);
		const [calls, stacks] = shape.inverted ? this.innermostCalls() :
			[Int32Array.from(slice.outermost(id => shape.merged < 0 || id === shape.merged)), new Int32Array(0)];
		this.root = this.makeFrame(-1, null, calls, stacks);
	}

	/** @returns {Int32Array[]} The calls at which inverted stacks start, and those stacks. */
	innermostCalls() {
		const { merged } = this.shape, { calls: { count, func, parent, leafOf }, sums: { samples } } = this.slice;
		const nearest = new Int32Array(count), stacks = new Int32Array(leafOf.length);
		let found = 0;
		for (let call = 0; call < count; call++)
			nearest[call] = merged < 0 || func[call] === merged ? call : parent[call] < 0 ? -1 : nearest[parent[call]];
		for (let stack = 0; stack < leafOf.length; stack++) {
			if (nearest[leafOf[stack]] >= 0 && samples[stack + 1] > samples[stack])
				stacks[found++] = stack;
		}
		return [stacks.subarray(0, found).map(stack => nearest[leafOf[stack]]), stacks.subarray(0, found)];
	}

	/**
	 * @param {number} id
	 * @param {Frame | null} parent
	 * @param {Int32Array} calls
	 * @param {Int32Array} stacks
	 * @returns {Frame}
	 */
	makeFrame(id, parent, calls, stacks) {
		const { slice, shape } = this;
		const isLikeParent = parent && shape.inverted && stacks.length === parent.stacks.length;
		const cost = isLikeParent ? parent.cost : noCost();
		for (let i = 0; i < calls.length && !isLikeParent; i++) {
			if (shape.inverted)
				slice.addStacks(cost, stacks[i], stacks[i] + 1);
			else
				slice.addCall(cost, calls[i]);
		}
		const width = (shape.width === "after" ? 0 : cost.before) + (shape.width === "before" ? 0 : cost.after);
		return { id, parent, depth: parent ? parent.depth + 1 : 0, left: 0, width, cost, calls, stacks, children: null };
	}

	/**
	 * @param {Frame} frame
	 * @returns {[ArrayLike<number>, ArrayLike<number>]} The calls and stacks of all its children.
	 */
	stepFrom({ calls, stacks, depth }) {
		const { slice } = this, { end, parent } = slice.calls;
		if (!depth)
			return [calls, stacks];
		if (this.shape.inverted) {
			const callers = new Int32Array(calls.length), theirStacks = new Int32Array(calls.length);
			let count = 0;
			for (let i = 0; i < calls.length; i++) {
				if (parent[calls[i]] >= 0) {
					callers[count] = parent[calls[i]];
					theirStacks[count++] = stacks[i];
				}
			}
			return [callers.subarray(0, count), theirStacks.subarray(0, count)];
		}
		const callees = [];
		for (let i = 0; i < calls.length; i++) {
			for (let callee = calls[i] + 1; callee < end[calls[i]]; callee = end[callee]) {
				if (slice.hasSamples(callee))
					callees.push(callee);
			}
		}
		return [callees, []];
	}

	/**
	 * @param {Frame} frame
	 * @returns {Frame[]} From left to right.
	 */
	childrenOf(frame) {
		if (frame.children)
			return frame.children;
		const { cursors } = this, { func } = this.slice.calls;
		const [calls, stacks] = this.stepFrom(frame), ids = [];
		const sortedCalls = new Int32Array(calls.length), sortedStacks = new Int32Array(stacks.length);
		// A counting sort by function. Each cursor is first a count, then a start, and at last an end.
		for (let i = 0; i < calls.length; i++) {
			if (!cursors[func[calls[i]]]++)
				ids.push(func[calls[i]]);
		}
		let start = 0, left = frame.left;
		for (const id of ids.sort((a, b) => a - b)) {
			start += cursors[id];
			cursors[id] = start - cursors[id];
		}
		for (let i = 0; i < calls.length; i++) {
			const at = cursors[func[calls[i]]]++;
			sortedCalls[at] = calls[i];
			if (stacks.length)
				sortedStacks[at] = stacks[i];
		}
		frame.children = [];
		start = 0;
		for (const id of ids) {
			const child = this.makeFrame(id, frame, sortedCalls.subarray(start, cursors[id]),
				stacks.length ? sortedStacks.subarray(start, cursors[id]) : sortedStacks);
			start = cursors[id];
			cursors[id] = 0;
			child.left = left;
			left += child.width;
			if (child.width > 0)
				frame.children.push(child);
		}
		return frame.children;
	}

	/**
	 * @param {Frame} frame
	 * @returns {number[]} The functions from the root to it.
	 */
	pathOf(frame) {
		const path = [];
		for (; frame.parent; frame = frame.parent)
			path.push(frame.id);
		return path.reverse();
	}

	/**
	 * Another thread's name will do for one that is missing, so that a zoom outlasts a change of thread.
	 * @param {number[]} path
	 * @returns {Frame} As far along it as there are samples.
	 */
	follow(path) {
		const { functions } = this.slice.profile;
		let frame = this.root;
		for (const id of path) {
			const children = this.childrenOf(frame);
			const next = children.find(child => child.id === id) || functions[id].kind === "command" &&
				children.filter(child => functions[child.id].kind === "command").sort((a, b) => b.width - a.width)[0];
			if (!next)
				break;
			frame = next;
		}
		return frame;
	}

	/**
	 * @param {Frame} frame
	 * @returns {Slice} The stacks that pass through it.
	 */
	sliceOf({ calls, stacks }) {
		const { firstStack, endStack, leafOf } = this.slice.calls, isIncluded = new Uint8Array(leafOf.length);
		for (let i = 0; i < calls.length; i++) {
			if (this.shape.inverted)
				isIncluded[stacks[i]] = 1;
			else
				isIncluded.fill(1, firstStack[calls[i]], endStack[calls[i]]);
		}
		return this.slice.within(isIncluded);
	}

	/**
	 * @param {Uint8Array} matches By function.
	 * @returns {(frame: Frame) => boolean} Whether it, or a frame anywhere below it, is a match.
	 */
	finderOf(matches) {
		const { slice } = this, { count, func, parent } = slice.calls, holds = new Uint8Array(count);
		for (let step = 0; step < count; step++) {
			const call = this.shape.inverted ? step : count - 1 - step, above = parent[call];
			if (matches[func[call]] && slice.hasSamples(call))
				holds[call] = 1;
			if (above >= 0 && this.shape.inverted)
				holds[call] |= holds[above];
			else if (above >= 0)
				holds[above] |= holds[call];
		}
		return frame => frame.calls.some(call => holds[call]);
	}

	/**
	 * @param {Frame} frame Of a tree that is not inverted.
	 * @returns {Cost} Of the samples that were taken in the frame itself, or in code inlined into it.
	 */
	selfCost(frame) {
		const { slice } = this, { firstStack, endStack, selfOf } = slice.calls, cost = noCost();
		for (const call of frame.calls) {
			for (let stack = firstStack[call]; stack < endStack[call]; stack++) {
				if (selfOf[stack] === call)
					slice.addStacks(cost, stack, stack + 1);
			}
		}
		return cost;
	}
}
