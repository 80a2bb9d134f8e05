// What one thread was doing at one time.
/* global RUNNING, STATE_KINDS, KIND_NAMES */
/* exported momentAt, wakerOf, briefStack, stateName */
"use strict";

const BRIEF_STACK_DEPTH = 4;
/** In nanoseconds. A sample further from a wake-up says little about it. */
const WAKER_REACH = 1e6;

/**
 * @typedef {object} Moment
 * @property {Subject} thread
 * @property {number} entry
 * @property {number} state
 * @property {Span | null} wait Null for a sample, and for waits that were merged.
 */

/**
 * A long wait is recorded in pieces, which are one wait here.
 * @param {Profile} profile
 * @param {Track} track
 * @param {number} entry
 * @returns {{first: number, last: number}}
 */
function piecesOf({ entries: { time, period, count, stack } }, track, entry) {
	/** @type {(earlier: number) => boolean} */
	const goesOn = earlier => earlier >= track.first && earlier + 1 < track.end && !count[earlier] && !count[earlier + 1] &&
		stack[earlier] === stack[earlier + 1] && time[earlier] + period[earlier] === time[earlier + 1];
	let first = entry, last = entry;
	while (goesOn(first - 1))
		first--;
	while (goesOn(last))
		last++;
	return { first, last };
}

/**
 * @param {Profile} profile
 * @param {Subject} thread
 * @param {number} at
 * @param {number} reach How far away a sample may be, if no wait is right there.
 * @returns {Moment | null}
 */
function momentAt(profile, thread, at, reach) {
	const { time, period, count, stack } = profile.entries;
	/** @type {Moment | null} */
	let nearest = null;
	for (const track of thread.tracks.filter(each => !each.isSummed)) {
		const next = profile.entryFrom(track, Math.floor(at) + 1);
		const end = Math.min(track.end, next + 1), start = Math.max(track.first, next - 2);
		// A sample can lie just inside the wait that follows it, so two earlier entries are looked at.
		for (let entry = end - 1; entry >= start; entry--) {
			const state = profile.states[stack[entry]], distance = Math.abs(time[entry] - at);
			if (!count[entry] && entry < next && at < time[entry] + period[entry]) {
				const { first, last } = piecesOf(profile, track, entry);
				return { thread, entry: last, state, wait: { from: time[first], to: time[last] + period[last] } };
			}
			if (count[entry] && distance <= reach) {
				reach = distance;
				nearest = { thread, entry, state, wait: null };
			}
		}
	}
	return nearest;
}

/**
 * @param {Profile} profile
 * @param {Moment} moment
 * @returns {{label: string, stack: string[], moment: Moment | null} | null} With the waking thread's sample nearest to
 *	the wake-up, or else what it did next.
 */
function wakerOf(profile, { entry, wait }) {
	const waker = profile.clock.wakers[profile.wakers[entry] - 1];
	if (!waker || !wait)
		return null;
	const thread = !waker.name && profile.subjects.get(`tid${waker.tid}`);
	if (!thread)
		return { label: waker.name || `thread ${waker.tid}`, stack: waker.stack, moment: null };
	const next = Math.min(...thread.tracks.filter(track => !track.isSummed).map(track =>
		profile.entries.time[Math.min(profile.entryFrom(track, wait.to), track.end - 1)]).filter(time => time >= wait.to));
	return {
		label: thread.label,
		stack: waker.stack,
		moment: momentAt(profile, thread, wait.to - 1, WAKER_REACH) ||
			(next < Infinity ? momentAt(profile, thread, next, 0) : null),
	};
}

/**
 * @param {Profile} profile
 * @param {number} entry
 * @returns {string} The innermost function, and its nearest callers outside the kernel.
 */
function briefStack({ calls, entries, functions }, entry) {
	const names = [];
	let call = calls.selfOf[entries.stack[entry]];
	for (; call >= 0 && names.length < BRIEF_STACK_DEPTH; call = calls.parent[call]) {
		const { label, kind } = functions[calls.func[call]];
		if (!names.length || (kind !== "kernel" && kind !== "command"))
			names.push(label);
	}
	return names.join(" ← ");
}

/**
 * @param {number} state
 * @returns {string}
 */
function stateName(state) {
	return state === RUNNING ? "running" : KIND_NAMES[STATE_KINDS[state]];
}
