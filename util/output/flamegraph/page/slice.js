// The costs of the chosen event, threads and range, by call and by function.
/* global RUNNING, RUNNABLE */
/* exported Slice, noCost */
"use strict";

/** @typedef {{before: number, after: number}} Cost For one run. Without a comparison there is only `after`. */
/** @typedef {Cost & {samples: number, waiting: number, runnable: number}} FullCost The last two are of `after`. */
/** @typedef {{id: number, self: Cost, total: Cost}} KeyedCost */

/** @returns {FullCost} */
function noCost() {
	return { before: 0, after: 0, samples: 0, waiting: 0, runnable: 0 };
}

class Slice {
	/**
	 * @param {Profile} profile
	 * @param {Calls} calls
	 * @param {number} event
	 * @param {StackCosts} costs
	 * @param {Uint8Array} [isIncluded] By stack.
	 */
	constructor(profile, calls, event, costs, isIncluded) {
		const { states, settings, isComparison } = profile, { length } = states, [old, recent] = costs;
		const zeroes = new Float64Array(length + 1), hasWaits = profile.tracks.some(track => track.running < track.total);
		this.profile = profile;
		this.calls = calls;
		this.event = settings.events[event];
		this.costs = costs;
		this.runsBefore = settings.runs[0] || 1;
		this.runsAfter = settings.runs[1];
		const [before, after, samples, waiting, runnable] =
			[isComparison, true, true, hasWaits, hasWaits].map(isNeeded => isNeeded ? new Float64Array(length + 1) : zeroes);
		/** For each stack, the sums of all before it. Any run of stacks then takes one subtraction. */
		this.sums = { before, after, samples, waiting, runnable };
		for (let stack = 0; stack < length; stack++) {
			const factor = isIncluded ? isIncluded[stack] : 1, period = factor * recent[2 * stack];
			after[stack + 1] = after[stack] + period;
			samples[stack + 1] = samples[stack] + factor * (recent[2 * stack + 1] + (isComparison ? old[2 * stack + 1] : 0));
			if (isComparison)
				before[stack + 1] = before[stack] + factor * old[2 * stack];
			if (hasWaits) {
				waiting[stack + 1] = waiting[stack] + (states[stack] === RUNNING ? 0 : period);
				runnable[stack + 1] = runnable[stack] + (states[stack] === RUNNABLE ? period : 0);
			}
		}
		this.total = this.addStacks(noCost(), 0, length);
	}

	/**
	 * @param {Uint8Array} isIncluded By stack.
	 * @returns {Slice}
	 */
	within(isIncluded) {
		const { profile, calls, costs } = this;
		return new Slice(profile, calls, profile.settings.events.indexOf(this.event), costs, isIncluded);
	}

	/**
	 * @param {number} call
	 * @returns {boolean} Whether a stack through it has samples.
	 */
	hasSamples(call) {
		return this.sums.samples[this.calls.endStack[call]] > this.sums.samples[this.calls.firstStack[call]];
	}

	/**
	 * @param {FullCost} cost
	 * @param {number} first
	 * @param {number} end
	 * @returns {FullCost}
	 */
	addStacks(cost, first, end) {
		const { sums: { before, after, samples, waiting, runnable }, runsAfter } = this;
		cost.before += (before[end] - before[first]) / this.runsBefore;
		cost.after += (after[end] - after[first]) / runsAfter;
		cost.samples += samples[end] - samples[first];
		cost.waiting += (waiting[end] - waiting[first]) / runsAfter;
		cost.runnable += (runnable[end] - runnable[first]) / runsAfter;
		return cost;
	}

	/**
	 * @param {FullCost} cost
	 * @param {number} call
	 * @returns {FullCost}
	 */
	addCall(cost, call) {
		return this.addStacks(cost, this.calls.firstStack[call], this.calls.endStack[call]);
	}

	/**
	 * @param {(id: number) => unknown} isWanted Of a function.
	 * @returns {number[]} Its calls with samples that are not below another such call.
	 */
	outermost(isWanted) {
		const { count, end, func } = this.calls, found = [];
		for (let call = 0; call < count;) {
			const hasSamples = this.hasSamples(call), isFound = hasSamples && isWanted(func[call]);
			if (isFound)
				found.push(call);
			call = isFound || !hasSamples ? end[call] : call + 1;
		}
		return found;
	}

	/**
	 * @param {Uint8Array} matches By function.
	 * @returns {Cost} Of the stacks that hold a match, each counted once.
	 */
	matchedCost(matches) {
		return this.outermost(id => matches[id]).reduce((cost, call) => this.addCall(cost, call), noCost());
	}

	/**
	 * Adds calls up by a key. A stack counts once in a key's total, however often it holds the key.
	 * @param {number} keyCount
	 * @param {Int32Array} keyOf By call; -1 leaves it out.
	 * @returns {KeyedCost[]}
	 */
	costsBy(keyCount, keyOf) {
		const { calls: { count, end, selfOf, firstStack, endStack }, sums: { before, after, samples } } = this;
		const [totalBefore, totalAfter, selfBefore, selfAfter] = [0, 0, 0, 0].map(() => new Float64Array(keyCount));
		const countedUntil = new Int32Array(keyCount), keys = [], { isComparison } = this.profile;
		for (let call = 0; call < count; call++) {
			const key = keyOf[call];
			if (key < 0 || call < countedUntil[key])
				continue;
			const low = firstStack[call], high = endStack[call];
			if (samples[high] === samples[low]) {
				call = end[call] - 1;
				continue;
			}
			if (!countedUntil[key])
				keys.push(key);
			countedUntil[key] = end[call];
			totalAfter[key] += after[high] - after[low];
			if (isComparison)
				totalBefore[key] += before[high] - before[low];
		}
		for (let stack = 0; stack < selfOf.length; stack++) {
			const key = keyOf[selfOf[stack]];
			if (key >= 0)
				selfAfter[key] += after[stack + 1] - after[stack];
			if (key >= 0 && isComparison)
				selfBefore[key] += before[stack + 1] - before[stack];
		}
		return keys.map(id => ({
			id,
			self: { before: selfBefore[id] / this.runsBefore, after: selfAfter[id] / this.runsAfter },
			total: { before: totalBefore[id] / this.runsBefore, after: totalAfter[id] / this.runsAfter },
		}));
	}

	/** @returns {KeyedCost[]} */
	functionCosts() {
		const { functions } = this.profile, { func } = this.calls;
		return this.costsBy(functions.length, func).filter(row => functions[row.id].kind !== "command");
	}

	/**
	 * @param {number} id
	 * @returns {{callers: KeyedCost[], callees: KeyedCost[], lines: KeyedCost[]}} Lines are keyed by place.
	 */
	around(id) {
		const { length } = this.profile.functions, { count, func, parent, place, places } = this.calls;
		const [caller, callee, line] = [0, 0, 0].map(() => new Int32Array(count).fill(-1));
		for (let call = 0; call < count; call++) {
			const above = parent[call] < 0 ? -1 : func[parent[call]];
			if (func[call] === id) {
				caller[call] = above;
				line[call] = place[call];
			}
			if (above === id)
				callee[call] = func[call];
		}
		return {
			callers: this.costsBy(length, caller),
			callees: this.costsBy(length, callee),
			lines: this.costsBy(places.func.length, line),
		};
	}
}
