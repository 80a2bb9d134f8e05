// How much of each stretch of time threads spent in each state.
/* global RUNNING, STATE_KINDS */
/* exported Activity */
"use strict";

const MOST_GAPS_LOOKED_AT = 20000;

class Activity {
	/**
	 * @param {Profile} profile
	 * @param {number} chosen An event. If it is all waits, another one tells when threads ran.
	 */
	constructor(profile, chosen) {
		const ran = profile.tracks.filter(track => track.running);
		this.profile = profile;
		this.isOfWaits = !ran.some(track => track.event === chosen);
		this.event = this.isOfWaits && ran.length ? ran[0].event : chosen;
		this.isTime = profile.settings.events[this.event].isTime;
		this.timePerUnit = this.isTime ? 1 : this.usualTimePerUnit(ran.filter(track => track.event === this.event));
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
	 * @param {Track[]} tracks
	 * @param {Span} span
	 * @param {number} binCount
	 * @returns {Float32Array[]} By state and bin: the mean number of threads in that state.
	 */
	bins(tracks, { from, to }, binCount) {
		const { profile, timePerUnit } = this, { time, period, count, stack } = profile.entries;
		const byState = STATE_KINDS.map(() => new Float32Array(binCount)), scale = binCount / (to - from);
		for (const track of tracks.filter(each => each.event === this.event || each.running < each.total)) {
			const reach = track.longest * Math.max(1, timePerUnit), last = profile.entryFrom(track, to + reach);
			for (let entry = profile.entryFrom(track, from - reach); entry < last; entry++) {
				const state = profile.states[stack[entry]], bins = byState[state];
				const length = period[entry] * (state === RUNNING ? timePerUnit : 1);
				// A sample stands for the time before it.
				const start = (time[entry] - (count[entry] ? length : 0) - from) * scale;
				const end = Math.min(binCount, start + length * scale);
				for (let bin = Math.max(0, Math.floor(start)); bin < end; bin++)
					bins[bin] += Math.min(end, bin + 1) - Math.max(start, bin);
			}
		}
		return byState;
	}
}
