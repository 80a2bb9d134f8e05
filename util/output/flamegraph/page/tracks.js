// The timeline as a row for each process and thread.
/* global RUNNING, RUNNABLE, STATE_KINDS, AXIS_HEIGHT, element, listOf, counted, formatCost */
/* global HeapTrack, roundStep, formatTime, paintAxis, paintLoss, momentAt, briefStack, stateName */
/* exported TrackChart */
"use strict";

const TRACK_HEIGHT = 16;
const OVERVIEW_HEIGHT = 30;
const ARROW_WIDTH = 14;
/** With more rows than this, processes start closed. */
const MOST_OPEN_ROWS = 40;
const POINTER_REACH = 4;

/**
 * @typedef {object} Row
 * @property {Subject} subject
 * @property {boolean} isInProcess
 * @property {Float32Array[]} [bins] Once it has been painted.
 */

class TrackChart {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		const { profile } = timeline, { processes, threads, tracks } = profile;
		this.timeline = timeline;
		/** @type {Subject} */
		this.all = processes.length > 1 ? { key: "", label: "All", id: 0, tracks, threads } : processes[0];
		this.processes = this.inOrder(processes);
		this.opened = new Set(processes.length + threads.length > MOST_OPEN_ROWS && processes.length > 1 ? [] : processes);
		/** @type {Row[]} The first stays in sight. */
		this.rows = [];
		this.plot = { left: 0, width: 1 };
		this.heap = new HeapTrack(timeline);
		/** Of the first row. */
		this.top = AXIS_HEIGHT + this.heap.height;
	}

	/**
	 * @param {Subject} subject
	 * @returns {Span}
	 */
	lifeOf({ tracks }) {
		const { time, period, count } = this.timeline.profile.entries;
		return tracks.reduce(({ from, to }, { first, end }) => ({
			from: Math.min(from, time[first]),
			to: Math.max(to, time[end - 1] + (count[end - 1] ? 1 : period[end - 1])),
		}), { from: Infinity, to: 0 });
	}

	/**
	 * @param {Subject[]} processes
	 * @returns {Subject[]} By their start if most are short-lived, as in a build, and else the busiest first.
	 */
	inOrder(processes) {
		const facts = processes.map(process => ({
			process, ...this.lifeOf(process), running: process.tracks.reduce((sum, track) => sum + track.running, 0),
		}));
		const shortLived = facts.filter(({ from, to }) => to - from < this.timeline.profile.clock.length / 2);
		const byStart = shortLived.length > facts.length / 2;
		return facts.sort((a, b) => byStart ? a.from - b.from : b.running - a.running).map(fact => fact.process);
	}

	/** @returns {number} The height that it needs. */
	layOut() {
		const { span, extent } = this.timeline;
		/** @type {(subject: Subject) => boolean} */
		const isAlive = subject => {
			const { from, to } = this.lifeOf(subject);
			return from < span.to && to > span.from;
		};
		const left = Math.min(170, Math.round(extent.clientWidth / 5));
		this.plot = { left, width: Math.max(1, extent.clientWidth - left) };
		this.heap.layOut(span, this.plot.width);
		this.rows = [{ subject: this.all, isInProcess: false }];
		for (const process of this.processes.filter(isAlive)) {
			if (process !== this.all)
				this.rows.push({ subject: process, isInProcess: false });
			for (const thread of this.opened.has(process) ? process.threads.filter(isAlive) : [])
				this.rows.push({ subject: thread, isInProcess: true });
		}
		return this.top + OVERVIEW_HEIGHT + (this.rows.length - 1) * TRACK_HEIGHT;
	}

	/**
	 * @param {number} time
	 * @returns {number}
	 */
	xOf(time) {
		const { from, to } = this.timeline.span, { left, width } = this.plot;
		return left + width * Math.max(0, Math.min(1, (time - from) / (to - from)));
	}

	/** @returns {number} */
	timePerPixel() {
		return (this.timeline.span.to - this.timeline.span.from) / this.plot.width;
	}

	/**
	 * @param {number} x
	 * @returns {number}
	 */
	timeAt(x) {
		return this.timeline.span.from + Math.max(0, Math.min(this.plot.width, x - this.plot.left)) * this.timePerPixel();
	}

	/**
	 * @param {Point} start
	 * @param {Point} end
	 * @returns {Span | null} With round ends.
	 */
	rangeBetween(start, end) {
		const grid = roundStep(this.timePerPixel());
		const from = Math.floor(this.timeAt(Math.min(start.x, end.x)) / grid) * grid;
		const to = Math.ceil(this.timeAt(Math.max(start.x, end.x)) / grid) * grid;
		return start.x >= this.plot.left && to > from ? { from, to } : null;
	}

	/**
	 * @param {number} index
	 * @returns {number}
	 */
	topOf(index) {
		const scrolled = Math.round(this.timeline.scroller.scrollTop);
		return this.top + (index && OVERVIEW_HEIGHT + (index - 1) * TRACK_HEIGHT - scrolled);
	}

	/**
	 * @param {number} y
	 * @returns {boolean}
	 */
	isOnHeap(y) {
		return y >= AXIS_HEIGHT && y < this.top;
	}

	/**
	 * @param {number} y
	 * @returns {Row | undefined}
	 */
	rowAt(y) {
		if (this.isOnHeap(y))
			return undefined;
		return y < this.top + OVERVIEW_HEIGHT ? this.rows[0] : this.rows[1 + Math.floor((y - this.topOf(1)) / TRACK_HEIGHT)];
	}

	/**
	 * Opens its process and scrolls to it.
	 * @param {Subject} subject
	 */
	reveal(subject) {
		const { scroller } = this.timeline, process = this.processes.find(each => each.threads.includes(subject));
		if (process && !this.opened.has(process)) {
			this.opened.add(process);
			this.timeline.layOut();
		}
		const index = this.rows.findIndex(row => row.subject === subject), top = this.topOf(index);
		if (index > 0 && (top < this.top + OVERVIEW_HEIGHT || top + TRACK_HEIGHT > scroller.clientHeight))
			scroller.scrollTop += top - (this.top + OVERVIEW_HEIGHT + scroller.clientHeight - TRACK_HEIGHT) / 2;
	}

	/**
	 * A thread's states share its row. Several threads show how many ran or could, since idle ones would hide that.
	 * @param {Row} row
	 * @param {number} top
	 * @param {number} height
	 */
	paintStates(row, top, height) {
		const { context, palette, activity, span } = this.timeline, { left, width } = this.plot;
		const isGroup = row.subject.threads.length > 0;
		const bins = row.bins = row.bins || activity.bins(row.subject.tracks, span, width);
		const filled = new Float32Array(width);
		const full = isGroup ? bins[RUNNING].reduce((most, value, x) => Math.max(most, value + bins[RUNNABLE][x]), 1) : 1;
		for (let state = RUNNING; state < (isGroup ? RUNNABLE + 1 : STATE_KINDS.length); state++) {
			context.fillStyle = state === RUNNING ? palette.running : palette.ofState[STATE_KINDS[state]];
			for (let x = 0; x < width; x++) {
				const least = state === RUNNING && bins[state][x] ? 1 : 0;
				const size = Math.min(height - filled[x], Math.max(least, height * bins[state][x] / full));
				filled[x] += size;
				if (size > 0)
					context.fillRect(left + x, top + height - filled[x], 1, size);
			}
		}
	}

	/** @param {number} index */
	paintRow(index) {
		const { timeline } = this, { context, palette, view } = timeline, { left, width } = this.plot;
		const row = this.rows[index], { subject } = row, top = this.topOf(index);
		const height = (index ? TRACK_HEIGHT : OVERVIEW_HEIGHT) - 2, middle = top + height / 2 + 1;
		const chosen = timeline.profile.subjects.get(view.subject), indent = ARROW_WIDTH + (row.isInProcess ? 8 : 0);
		context.fillStyle = palette.page;
		context.fillRect(0, top, left + width, height + 2);
		context.globalAlpha = !chosen || chosen === subject || chosen.threads.includes(subject) ? 1 : 0.4;
		context.fillStyle = palette.muted;
		context.fillRect(left, top + height, width, 1);
		this.paintStates(row, top, height);
		context.globalAlpha = 1;
		context.fillStyle = chosen === subject ? palette.accent : row.isInProcess ? palette.faint : palette.text;
		context.fillText(timeline.fit(subject.label, left - indent - 4), indent, middle);
		if (subject.key && subject.threads.length)
			context.fillText(this.opened.has(subject) ? "▾" : "▸", 2, middle);
		if (view.moment && view.moment.thread === subject) {
			const at = timeline.profile.entries.time[view.moment.entry], { from, to } = view.moment.wait || { from: at, to: at };
			context.strokeStyle = palette.text;
			context.strokeRect(Math.round(this.xOf(from)) - 0.5, top + 0.5, Math.round(this.xOf(to) - this.xOf(from)) + 1,
				height);
		}
	}

	/**
	 * @param {number} height
	 * @param {Span | null} range
	 */
	paint(height, range) {
		const { timeline } = this, { context, palette, span } = timeline, { left, width } = this.plot;
		const first = 1 + Math.floor(Math.max(0, timeline.scroller.scrollTop) / TRACK_HEIGHT);
		for (let index = first; index < this.rows.length && this.topOf(index) < height; index++)
			this.paintRow(index);
		this.paintRow(0);
		if (this.heap.height)
			this.heap.paint(this.plot, ARROW_WIDTH);
		paintAxis(timeline, span, this.plot, 1);
		for (const { time } of timeline.lossesIn(span)) {
			paintLoss(timeline, this.xOf(time), AXIS_HEIGHT);
			context.fillRect(this.xOf(time) - 0.5, AXIS_HEIGHT, 1, this.heap.height + OVERVIEW_HEIGHT - 2);
		}
		if (!range)
			return;
		const [from, to] = [range.from, range.to].map(time => Math.round(this.xOf(time)));
		context.globalAlpha = 0.62;
		context.fillStyle = palette.page;
		context.fillRect(left, AXIS_HEIGHT, from - left, height);
		context.fillRect(to, AXIS_HEIGHT, left + width - to, height);
		context.globalAlpha = 1;
		context.fillStyle = palette.accent;
		context.fillRect(from, AXIS_HEIGHT - 3, to - from, 2);
		context.fillRect(from, AXIS_HEIGHT - 3, 1, height);
		context.fillRect(to - 1, AXIS_HEIGHT - 3, 1, height);
	}

	/**
	 * @param {Point} point
	 * @returns {Moment | null}
	 */
	momentUnder({ x, y }) {
		const { profile } = this.timeline, row = this.rowAt(y);
		const reach = POINTER_REACH * this.timePerPixel();
		return row && !row.subject.threads.length && x >= this.plot.left && y >= AXIS_HEIGHT ?
			momentAt(profile, row.subject, this.timeAt(x), reach) : null;
	}

	/**
	 * @param {Point} point
	 * @returns {HTMLElement[] | null}
	 */
	describe(point) {
		const { timeline } = this, row = this.rowAt(point.y), bin = Math.floor(point.x - this.plot.left);
		if (this.isOnHeap(point.y))
			return this.heap.describe(bin, this.timeAt(point.x), this.timePerPixel());
		if (!row)
			return null;
		const { label, threads } = row.subject, name = element("div", "name", label);
		if (bin < 0)
			return [name, element("div", "faint", threads.length ? counted(threads.length, "thread") : "")];
		const at = this.timeAt(point.x), reach = POINTER_REACH * this.timePerPixel(), moment = this.momentUnder(point);
		const facts = [["Time", formatTime(at, this.timePerPixel())],
			...timeline.describeLosses({ from: at - reach, to: at + reach })];
		if (moment) {
			const { state, wait, entry } = moment;
			facts.push(["State", stateName(state) + (wait ? ` for ${formatCost(wait.to - wait.from, "time")}` : "")],
				["In", briefStack(timeline.profile, entry)]);
		}
		const hasSums = !threads.length && !(moment && moment.wait) && row.subject.tracks.some(track => track.isSummed);
		(hasSums && row.bins || []).forEach((bins, state) => {
			if (bins[bin] && state !== RUNNING)
				facts.push(["Short waits", `${stateName(state)} for about ${Math.round(100 * bins[bin])}% of the time`]);
		});
		(threads.length && row.bins || []).forEach((bins, state) => {
			if (bins[bin] && (state !== RUNNING || timeline.activity.unit === "time"))
				facts.push([`Threads ${stateName(state)}`, bins[bin].toFixed(2)]);
		});
		return [name, listOf(facts)];
	}

	/**
	 * @param {Point} point
	 * @returns {Partial<View>}
	 */
	click(point) {
		const { timeline } = this, row = this.rowAt(point.y), moment = this.momentUnder(point);
		if (!row || point.x >= this.plot.left)
			return moment ? { moment } : { range: null, moment: null };
		const { subject } = row;
		if (point.x >= ARROW_WIDTH || !subject.key || !subject.threads.length)
			return { subject: subject.key === timeline.view.subject || subject === this.all ? "" : subject.key };
		if (!this.opened.delete(subject))
			this.opened.add(subject);
		timeline.layOut();
		return {};
	}
}
