// The profile's entries once more, in the order of their stacks. Adding them up then goes straight
// through memory, which is several times faster than jumping from stack to stack.
/* exported Ledger */
"use strict";

/** @typedef {Float64Array[]} StackCosts By side: each stack's period and samples, over all runs. An absent side is empty. */

const LEDGER_FIELDS = 4;

/**
 * @param {Profile} profile
 * @param {number} entry A sum of short waits.
 * @param {number} first
 * @param {number} last
 * @returns {number} What lies between those times, by the rule of selection.c.
 */
function partOfSum({ entries: { time, period }, windows }, entry, first, last) {
	const whole = windows.length[entry], length = Math.min(time[entry] + whole, last) - Math.max(time[entry], first);
	return length === whole ? period[entry] : Math.floor(period[entry] * (length - windows.slack[entry]) / whole);
}

class Ledger {
	/** @param {Profile} profile */
	constructor(profile) {
		const { time, period, count, stack } = profile.entries, { length } = profile.states;
		const rows = this.rows = new Float64Array(LEDGER_FIELDS * stack.length);
		/** By stack. They start as the starts, and are moved on as rows are filled in. */
		const ends = this.ends = new Int32Array(length + 1);
		this.profile = profile;
		for (let entry = 0; entry < stack.length; entry++)
			ends[stack[entry] + 1] += LEDGER_FIELDS;
		for (let id = 1; id < length; id++)
			ends[id] += ends[id - 1];
		profile.tracks.forEach(({ first, end, isSummed }, track) => {
			for (let entry = first; entry < end; entry++) {
				const at = ends[stack[entry]];
				ends[stack[entry]] += LEDGER_FIELDS;
				rows[at] = track;
				rows[at + 1] = time[entry];
				rows[at + 2] = period[entry];
				// A sum is rare, and is looked up by its entry.
				rows[at + 3] = count[entry] || (isSummed ? ~entry : 0);
			}
		});
	}

	/**
	 * Counts as `report --time` does: of a wait, the part between the range's first and last nanosecond.
	 * @param {Track[]} tracks
	 * @param {Span | null} range
	 * @returns {StackCosts}
	 */
	weigh(tracks, range) {
		const { rows, ends, profile } = this, { length } = profile.states, chosen = new Set(tracks);
		const first = range ? range.from : 0, last = range ? range.to - 1 : Number.MAX_SAFE_INTEGER;
		const sideOf = Int8Array.from(profile.tracks, track => chosen.has(track) ? track.side : -1);
		const before = new Float64Array(profile.isComparison ? 2 * length : 0), after = new Float64Array(2 * length);
		for (let stack = 0, at = 0; stack < length; stack++) {
			for (const end = ends[stack]; at < end; at += LEDGER_FIELDS) {
				const side = sideOf[rows[at] | 0], start = rows[at + 1], period = rows[at + 2], count = rows[at + 3];
				const weight = count > 0 ? period : count ? partOfSum(profile, ~count, first, last) :
					Math.min(start + period, last) - Math.max(start, first);
				if (side >= 0 && (count > 0 ? start >= first && start <= last : weight > 0)) {
					const sums = side ? after : before;
					sums[2 * stack] += weight;
					sums[2 * stack + 1] += Math.max(count, 1);
				}
			}
		}
		return [before, after];
	}
}
