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
	 * @param {(call: number) => number} keyOf Or -1 to leave the call out.
	 * @returns {KeyedCost[]}
	 */
	costsBy(keyCount, keyOf) {
		const { calls: { count, end, selfOf, firstStack, endStack }, sums: { before, after, samples } } = this;
		const total = new Float64Array(2 * keyCount), self = new Float64Array(2 * keyCount);
		const countedUntil = new Int32Array(keyCount), keys = [];
		for (let call = 0; call < count; call++) {
			const low = firstStack[call], high = endStack[call];
			if (samples[high] === samples[low]) {
				call = end[call] - 1;
				continue;
			}
			const key = keyOf(call);
			if (key < 0 || call < countedUntil[key])
				continue;
			if (!countedUntil[key])
				keys.push(key);
			countedUntil[key] = end[call];
			total[2 * key] += before[high] - before[low];
			total[2 * key + 1] += after[high] - after[low];
		}
		for (let stack = 0; stack < selfOf.length; stack++) {
			const key = samples[stack + 1] > samples[stack] ? keyOf(selfOf[stack]) : -1;
			if (key >= 0) {
				self[2 * key] += before[stack + 1] - before[stack];
				self[2 * key + 1] += after[stack + 1] - after[stack];
			}
		}
		/** @type {(pairs: Float64Array, key: number) => Cost} */
		const costOf = (pairs, key) => ({ before: pairs[2 * key] / this.runsBefore, after: pairs[2 * key + 1] / this.runsAfter });
		return keys.map(id => ({ id, self: costOf(self, id), total: costOf(total, id) }));
	}

	/** @returns {KeyedCost[]} */
	functionCosts() {
		const { functions } = this.profile, { func } = this.calls;
		return this.costsBy(functions.length, call => func[call]).filter(row => functions[row.id].kind !== "command");
	}

	/**
	 * @param {number} id
	 * @returns {{callers: KeyedCost[], callees: KeyedCost[], lines: KeyedCost[]}} Lines are keyed by place.
	 */
	around(id) {
		const { length } = this.profile.functions, { func, parent, place, places } = this.calls;
		return {
			callers: this.costsBy(length, call => func[call] === id && parent[call] >= 0 ? func[parent[call]] : -1),
			callees: this.costsBy(length, call => parent[call] >= 0 && func[parent[call]] === id ? func[call] : -1),
			lines: this.costsBy(places.func.length, call => func[call] === id ? place[call] : -1),
		};
	}
}
