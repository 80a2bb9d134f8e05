// The timeline's row for the live heap.
/* global AXIS_HEIGHT, element, listOf, formatCost, formatTime */
/* exported HeapTrack */
"use strict";

const HEAP_TRACK_HEIGHT = 30;

class HeapTrack {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		this.timeline = timeline;
		this.levels = timeline.profile.clock.heap;
		this.height = this.levels.length ? HEAP_TRACK_HEIGHT : 0;
		this.peak = this.levels.reduce((most, level) => Math.max(most, level.highest), 0);
		/** The most that was live, by pixel. */
		this.bins = new Float64Array(0);
	}

	/**
	 * @param {Span} span
	 * @param {number} width
	 */
	layOut({ from, to }, width) {
		const { levels } = this, bins = this.bins = new Float64Array(width);
		/** @type {(time: number) => number} */
		const binOf = time => Math.floor(width * (time - from) / (to - from));
		levels.forEach(({ time, highest, last }, index) => {
			const first = binOf(time), end = index + 1 < levels.length ? binOf(levels[index + 1].time) : first;
			for (let bin = Math.max(0, first); bin <= end && bin < width; bin++)
				bins[bin] = Math.max(bins[bin], bin === first ? highest : last);
		});
	}

	/**
	 * @param {{left: number, width: number}} plot
	 * @param {number} indent
	 */
	paint({ left, width }, indent) {
		const { timeline, bins } = this, { context, palette } = timeline, height = this.height - 2;
		context.fillStyle = palette.page;
		context.fillRect(0, AXIS_HEIGHT, left + width, this.height);
		context.fillStyle = palette.muted;
		context.fillRect(left, AXIS_HEIGHT + height, width, 1);
		context.fillStyle = palette.heap;
		bins.forEach((bytes, x) => context.fillRect(left + x, AXIS_HEIGHT + height, 1, -height * bytes / this.peak));
		context.fillStyle = palette.text;
		context.fillText(timeline.fit("Live heap", left - indent - 4), indent, AXIS_HEIGHT + 8);
		context.fillStyle = palette.faint;
		context.fillText(timeline.fit(`peak ${formatCost(this.peak, "bytes")}`, left - indent - 4), indent, AXIS_HEIGHT + 21);
	}

	/**
	 * @param {number} bin Negative on the name.
	 * @param {number} time
	 * @param {number} timePerPixel
	 * @returns {HTMLElement[]}
	 */
	describe(bin, time, timePerPixel) {
		// With --time, the level is known only from its first change.
		const facts = bin >= 0 && bin < this.bins.length && (this.bins[bin] || time >= this.levels[0].time) ?
			[["Time", formatTime(time, timePerPixel)], ["Live", formatCost(this.bins[bin], "bytes")]] : [];
		return [element("div", "name", "Live heap"), element("div", "faint", "of all recorded processes"), listOf(facts)];
	}
}
