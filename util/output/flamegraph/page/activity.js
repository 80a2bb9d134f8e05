// How much of each stretch of time threads spent in each state.
/* global RUNNING, STATE_KINDS */
/* exported Activity */
"use strict";

const MOST_GAPS_LOOKED_AT = 20000;

class Activity {
	/**
	 * @param {Profile} profile
	 * @param {number} chosen An event. If it is of the heap or all waits, another one tells when threads ran.
	 */
	constructor(profile, chosen) {
		const { events } = profile.settings, ran = profile.tracks.filter(track => track.running);
		const other = ran.find(track => !events[track.event].isOfHeap);
		this.profile = profile;
		this.isOfWaits = !ran.some(track => track.event === chosen);
		this.event = other && (this.isOfWaits || events[chosen].isOfHeap) ? other.event : chosen;
		this.unit = events[this.event].unit;
		this.timePerUnit = this.unit === "time" ? 1 : this.usualTimePerUnit(ran.filter(track => track.event === this.event));
	}

	/**
	 * @param {Track[]} tracks
	 * @returns {number} How long a running thread takes for a cycle, or for one of whatever is counted.
	 */
	usualTimePerUnit(tracks) {
		const { time, period } = this.profile.entries, ratios = [];
		for (const { first, end } of tracks) {
			for (let entry = first + 1; entry < end && ratios.length < MOST_GAPS_LOOKED_AT; entry++) {
				if (period[entry] && time[entry] > time[entry - 1])
					ratios.push((time[entry] - time[entry - 1]) / period[entry]);
			}
		}
		return ratios.sort((a, b) => a - b)[ratios.length >> 1] || 1;
	}

	/**
	 * @param {Track} sums
	 * @param {Span} span
	 * @returns {Span[]} The parts in which that thread was in no wait with a time of its own.
	 */
	betweenLongWaits(sums, { from, to }) {
		const { profile } = this, { time, period, count } = profile.entries, parts = [];
		for (const track of sums.thread.tracks.filter(each => each.event === sums.event && !each.isSummed)) {
			const last = profile.entryFrom(track, to);
			// A sample can lie just inside a wait, so two earlier entries are looked at.
			for (let entry = Math.max(track.first, profile.entryFrom(track, from) - 2); entry < last; entry++) {
				if (count[entry])
					continue;
				parts.push({ from, to: time[entry] });
				from = Math.max(from, time[entry] + period[entry]);
			}
		}
		return [...parts, { from, to }].filter(each => each.from < each.to);
	}

	/**
	 * Short waits have no times, so each sum is spread evenly over the time in which they can have been.
	 * @param {Track} sums
	 * @param {Span} span
	 * @param {(state: number, from: number, to: number, share: number) => void} add
	 */
	spreadSums(sums, span, add) {
		const { entries: { time, period, stack }, states, windows } = this.profile;
		for (let entry = sums.first; entry < sums.end;) {
			const from = time[entry], length = windows.length[entry], byState = STATE_KINDS.map(() => 0);
			for (; entry < sums.end && time[entry] === from && windows.length[entry] === length; entry++)
				byState[states[stack[entry]]] += period[entry];
			const total = byState.reduce((sum, each) => sum + each), to = from + Math.max(length, total);
			const parts = from < span.to && to > span.from ? this.betweenLongWaits(sums, { from, to }) : [];
			const room = Math.max(total, parts.reduce((sum, each) => sum + each.to - each.from, 0));
			for (const each of parts)
				byState.forEach((waited, state) => add(state, each.from, each.to, waited / room));
		}
	}

	/**
	 * @param {Track[]} tracks
	 * @param {Span} span
	 * @param {number} binCount
	 * @returns {Float32Array[]} By state and bin: the mean number of threads in that state.
	 */
	bins(tracks, { from, to }, binCount) {
		const { profile, timePerUnit } = this, { time, period, count, stack } = profile.entries;
		const byState = STATE_KINDS.map(() => new Float32Array(binCount)), scale = binCount / (to - from);
		/** @type {(state: number, start: number, end: number, share: number) => void} */
		const add = (state, start, end, share) => {
			const bins = byState[state], left = (start - from) * scale, right = Math.min(binCount, (end - from) * scale);
			for (let bin = Math.max(0, Math.floor(left)); bin < right; bin++)
				bins[bin] += share * (Math.min(right, bin + 1) - Math.max(left, bin));
		};
		for (const track of tracks.filter(each => each.isSummed))
			this.spreadSums(track, { from, to }, add);
		for (const track of tracks.filter(each => !each.isSummed && (each.event === this.event || each.running < each.total))) {
			const reach = track.longest * Math.max(1, timePerUnit), last = profile.entryFrom(track, to + reach);
			for (let entry = profile.entryFrom(track, from - reach); entry < last; entry++) {
				const state = profile.states[stack[entry]];
				const length = period[entry] * (state === RUNNING ? timePerUnit : 1);
				// A sample stands for the time before it.
				const start = time[entry] - (count[entry] ? length : 0);
				add(state, start, start + length, 1);
			}
		}
		return byState;
	}
}
