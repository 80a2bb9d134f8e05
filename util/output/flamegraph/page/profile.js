// The embedded profile, and the part of it that belongs to the chosen event and thread.
/* exported Profile, Slice */
"use strict";

/** @typedef {"native" | "inlined" | "kernel" | "jit" | "blocked" | "runnable" | "unknown" | "command"} Kind */
/** @typedef {{name: string, label: string, binary: string, kind: Kind, hue: number}} Func */

/**
 * What html.c writes.
 * @typedef {object} Embedded
 * @property {string} verdict
 * @property {string[]} notes
 * @property {boolean} inverted
 * @property {[number, number]} runs Before and after; nothing is before unless this is a comparison.
 * @property {{name: string, isTime: boolean}[]} events
 * @property {string[]} threads
 * @property {[string, string, string, Kind, number][]} functions The label is "" if it is the name.
 * @property {number[]} stacks For each: frames kept of the last one, frames added, their functions.
 * @property {number[]} pastSelf For each stack: the inlined and state frames at its end, which take no Self.
 * @property {number[]} costs For each: side, event, thread, stack, period, samples.
 */

const COST_FIELDS = 6;

class Profile {
	/** @param {Embedded} data */
	constructor(data) {
		this.data = data;
		this.isComparison = data.runs[0] > 0;
		/** @type {Func[]} In the order of their labels. */
		this.functions = data.functions.map(([name, label, binary, kind, hue]) =>
			({ name, label: label || name, binary, kind, hue }));

		const coded = data.stacks;
		const starts = [0];
		for (let at = 0; at < coded.length; at += 2 + coded[at + 1])
			starts.push(starts[starts.length - 1] + coded[at] + coded[at + 1]);
		this.stackCount = starts.length - 1;
		/** Stack n is frames[starts[n]] to frames[starts[n + 1] - 1], the outermost first. */
		this.starts = Int32Array.from(starts);
		this.frames = new Int32Array(starts[this.stackCount]);
		for (let stack = 0, at = 0; stack < this.stackCount; stack++) {
			const kept = coded[at++];
			at++;
			if (kept)
				this.frames.copyWithin(starts[stack], starts[stack - 1], starts[stack - 1] + kept);
			for (let frame = starts[stack] + kept; frame < starts[stack + 1]; frame++)
				this.frames[frame] = coded[at++];
		}
	}

	/**
	 * @param {number} stack
	 * @returns {number} The index in frames of the function whose Self the stack's cost is.
	 */
	selfFrame(stack) {
		return this.starts[stack + 1] - 1 - this.data.pastSelf[stack];
	}

	/**
	 * @param {number} event
	 * @returns {Float64Array} The cost of each thread, over all runs.
	 */
	threadCosts(event) {
		const { costs, threads } = this.data;
		const totals = new Float64Array(threads.length);
		for (let at = 0; at < costs.length; at += COST_FIELDS) {
			if (costs[at + 1] === event)
				totals[costs[at + 2]] += costs[at + 4];
		}
		return totals;
	}
}

/** @typedef {{before: number, after: number}} Cost Without a comparison there is only `after`. */
/** @typedef {{id: number, self: Cost, total: Cost}} FunctionCost */

class Slice {
	/**
	 * @param {Profile} profile
	 * @param {number} event
	 * @param {number} thread Or -1 for all.
	 */
	constructor(profile, event, thread) {
		const { costs, runs, events } = profile.data;
		this.profile = profile;
		this.event = events[event];
		// By stack, and for one run.
		this.before = new Float64Array(profile.stackCount);
		this.after = new Float64Array(profile.stackCount);
		this.samples = new Float64Array(profile.stackCount);
		for (let at = 0; at < costs.length; at += COST_FIELDS) {
			const side = costs[at], stack = costs[at + 3];
			if (costs[at + 1] !== event || (thread >= 0 && costs[at + 2] !== thread))
				continue;
			(side ? this.after : this.before)[stack] += costs[at + 4] / runs[side];
			this.samples[stack] += costs[at + 5];
		}
		this.stacks = new Int32Array(profile.stackCount).map((_, stack) => stack)
			.filter(stack => this.samples[stack] > 0);
		this.total = this.costOf(this.stacks);
	}

	/**
	 * @param {Int32Array} stacks
	 * @returns {Cost & {samples: number}}
	 */
	costOf(stacks) {
		let before = 0, after = 0, samples = 0;
		for (let i = 0; i < stacks.length; i++) {
			before += this.before[stacks[i]];
			after += this.after[stacks[i]];
			samples += this.samples[stacks[i]];
		}
		return { before, after, samples };
	}

	/**
	 * @param {Uint8Array} matches By function.
	 * @returns {Cost} Of the stacks that hold a match, each counted once.
	 */
	matchedCost(matches) {
		const { starts, frames } = this.profile;
		return this.costOf(this.stacks.filter(stack => {
			for (let at = starts[stack]; at < starts[stack + 1]; at++) {
				if (matches[frames[at]])
					return true;
			}
			return false;
		}));
	}

	/** @returns {FunctionCost[]} A function that recurses counts once in its own total. */
	functionCosts() {
		const { starts, frames, functions } = this.profile;
		const rows = functions.map((_, id) =>
			({ id, self: { before: 0, after: 0 }, total: { before: 0, after: 0 } }));
		const lastStack = new Int32Array(functions.length).fill(-1);
		for (const stack of this.stacks) {
			const before = this.before[stack], after = this.after[stack], end = starts[stack + 1];
			for (let at = starts[stack]; at < end; at++) {
				if (lastStack[frames[at]] === stack)
					continue;
				lastStack[frames[at]] = stack;
				rows[frames[at]].total.before += before;
				rows[frames[at]].total.after += after;
			}
			const { self } = rows[frames[this.profile.selfFrame(stack)]];
			self.before += before;
			self.after += after;
		}
		return rows.filter(row => lastStack[row.id] >= 0 && functions[row.id].kind !== "command");
	}
}
