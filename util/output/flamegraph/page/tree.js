// The call tree of a slice. A frame's children are worked out only when it is wide enough to
// show them, so the work follows the size of the window, and inverting costs one pass.
/* exported Tree */
"use strict";

/**
 * @typedef {object} Frame
 * @property {number} id Of its function, or -1 at the root.
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {number} left In the unit of the cost, as is the width.
 * @property {number} width
 * @property {Cost & {samples: number}} cost
 * @property {Int32Array} stacks All that pass through it.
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
		const { starts, frames, stackCount } = slice.profile;
		this.slice = slice;
		this.shape = shape;
		this.step = shape.inverted ? -1 : 1;
		/** By stack: where its walk through the frames starts, and the place after its last. */
		this.first = new Int32Array(stackCount);
		this.end = new Int32Array(stackCount);
		for (const stack of slice.stacks) {
			let at = shape.inverted ? starts[stack + 1] - 1 : starts[stack];
			this.end[stack] = shape.inverted ? starts[stack] - 1 : starts[stack + 1];
			while (shape.merged >= 0 && at !== this.end[stack] && frames[at] !== shape.merged)
				at += this.step;
			this.first[stack] = at;
		}
		this.root = this.makeFrame(-1, null, 0,
			slice.stacks.filter(stack => this.first[stack] !== this.end[stack]));
	}

	/**
	 * @param {number} id
	 * @param {Frame | null} parent
	 * @param {number} left
	 * @param {Int32Array} stacks
	 * @returns {Frame}
	 */
	makeFrame(id, parent, left, stacks) {
		const cost = this.slice.costOf(stacks);
		const width = (this.shape.width === "after" ? 0 : cost.before) +
			(this.shape.width === "before" ? 0 : cost.after);
		return { id, parent, depth: parent ? parent.depth + 1 : 0, left, width, cost, stacks, children: null };
	}

	/**
	 * @param {Frame} frame
	 * @returns {Frame[]} From left to right.
	 */
	childrenOf(frame) {
		if (frame.children)
			return frame.children;
		const { frames } = this.slice.profile;
		const { stacks } = frame;
		const offset = frame.depth * this.step;
		/** @type {Map<number, number[]>} */
		const groups = new Map();
		/** @type {number[]} */
		let group = [];
		for (let i = 0, lastId = -1; i < stacks.length; i++) {
			const at = this.first[stacks[i]] + offset;
			if (at === this.end[stacks[i]])
				continue;
			if (frames[at] !== lastId) {
				lastId = frames[at];
				group = groups.get(lastId) || [];
				groups.set(lastId, group);
			}
			group.push(stacks[i]);
		}
		let left = frame.left;
		frame.children = [];
		for (const [id, members] of [...groups].sort((a, b) => a[0] - b[0])) {
			const child = this.makeFrame(id, frame, left,
				members.length === stacks.length ? stacks : new Int32Array(members));
			left += child.width;
			if (child.width > 0)
				frame.children.push(child);
		}
		return frame.children;
	}

	/**
	 * @param {Frame} frame
	 * @returns {Cost} Of the samples that were taken in the frame itself, or in code inlined into it.
	 */
	selfCost(frame) {
		const offset = (frame.depth - 1) * this.step;
		return this.slice.costOf(frame.stacks.filter(stack =>
			this.first[stack] + offset === this.slice.profile.selfFrame(stack)));
	}
}
