// The embedded profile: its functions, its processes and threads, and its samples in time order.
/* global Calls */
/* exported Profile, RUNNING, RUNNABLE, BLOCKED, STATE_KINDS */
"use strict";

/**
 * @typedef {"native" | "inlined" | "kernel" | "jit" | "blocked" | "runnable" | "waiting" | "unknown" | "command" |
 *	"merged"} Kind
 */
/** @typedef {{name: string, label: string, binary: string, kind: Kind, hue: number}} Func */
/** @typedef {{from: number, to: number}} Span In nanoseconds since the origin; `to` is not in it. */

/**
 * What html.c writes.
 * @typedef {object} Settings
 * @property {string} verdict
 * @property {string[]} notes
 * @property {boolean} inverted
 * @property {[number, number]} runs Before and after; nothing is before unless this is a comparison.
 * @property {{name: string, unit: Unit, isOfHeap: boolean, isOfOneMoment: boolean}[]} events
 *	One of one moment, such as heap-peak, has no figures for a range.
 */

/**
 * The entries of one thread for one event, on one side.
 * @typedef {object} Track
 * @property {number} side
 * @property {number} event
 * @property {Subject} thread
 * @property {boolean} isSummed Each entry is short waits within a window that begins at its time.
 * @property {number} first
 * @property {number} end
 * @property {number} total
 * @property {number} running The part of the total that is not waits.
 * @property {number} longest Of the periods.
 */

/**
 * What can be chosen in place of all threads: a process or a thread.
 * @typedef {object} Subject
 * @property {string} key
 * @property {string} label
 * @property {number} id The pid or the tid.
 * @property {Track[]} tracks
 * @property {Subject[]} threads Of a process that has several; a thread that is alone stands for its process.
 */

const [RUNNING, RUNNABLE, BLOCKED] = [0, 1, 2];
/** @type {Kind[]} By state. */
const STATE_KINDS = ["native", "runnable", "blocked", "waiting"];

class Profile {
	/**
	 * @param {Settings} settings
	 * @param {{names: Names, columns: Columns}} packed
	 */
	constructor(settings, { names, columns }) {
		this.settings = settings;
		this.isComparison = settings.runs[0] > 0;
		this.clock = names.timeline;
		this.files = names.files;
		/** @type {Func[]} In the order of their labels. */
		this.functions = names.functions.map(([name, label, binary, kind, hue]) =>
			({ name, label: label || name, binary, kind, hue }));
		/** @type {Subject[]} */
		this.threads = names.threads.map(([name, , , tid]) => ({
			key: this.isComparison ? name : `tid${tid}`,
			label: this.isComparison ? name : `${name} ${tid}`,
			id: tid,
			tracks: [],
			threads: [],
		}));
		const calls = this.calls = Calls.read(columns);
		/** @type {Calls | null} */
		this.realCalls = null;
		const stateOf = this.functions.map(func => Math.max(RUNNING, STATE_KINDS.indexOf(func.kind)));
		/** By stack. */
		this.states = calls.leafOf.map(call => stateOf[calls.func[call]]);

		const starts = columns.ids(), sides = columns.ids(), events = columns.ids(), threads = columns.ids();
		const summed = columns.ids();
		/** An entry is some samples with one stack. One with a count of 0 is a wait that lasts for its period. */
		this.entries = { time: columns.amounts(), period: columns.amounts(), count: columns.amounts(), stack: columns.ids() };
		/** By entry: what ended the wait, counted from 1 among the clock's wakers; or 0. */
		this.wakers = columns.ids();
		/** By entry, of a sum: the length of its window, and the slack in that. */
		this.windows = { length: columns.amounts(), slack: columns.amounts() };
		this.tracks = Array.from(starts, (first, i) => this.addTrack(
			{ side: sides[i], event: events[i], thread: this.threads[threads[i]], isSummed: summed[i] > 0 },
			first, starts[i + 1] || this.entries.time.length));
		this.processes = this.isComparison ? this.threads : this.groupThreads(names.threads);
		this.subjects = new Map([...this.threads, ...this.processes].map(subject => [subject.key, subject]));
	}

	/**
	 * @param {{side: number, event: number, thread: Subject, isSummed: boolean}} owner
	 * @param {number} first
	 * @param {number} end
	 * @returns {Track}
	 */
	addTrack(owner, first, end) {
		const { time, period, stack } = this.entries;
		let total = 0, running = 0, longest = 0;
		for (let entry = first; entry < end; entry++) {
			if (entry > first)
				time[entry] += time[entry - 1];
			total += period[entry];
			running += this.states[stack[entry]] === RUNNING ? period[entry] : 0;
			longest = Math.max(longest, period[entry]);
		}
		const track = { ...owner, first, end, total, running, longest };
		owner.thread.tracks.push(track);
		return track;
	}

	/**
	 * @param {Names["threads"]} named
	 * @returns {Subject[]}
	 */
	groupThreads(named) {
		/** @type {Map<number, Subject>} */
		const byPid = new Map();
		const hasMainThread = new Set();
		named.forEach(([name, process, pid, tid], index) => {
			const thread = this.threads[index];
			const subject = byPid.get(pid) || { key: `pid${pid}`, label: "", id: pid, tracks: [], threads: [] };
			if (!thread.tracks.length)
				return;
			byPid.set(pid, subject);
			subject.threads.push(thread);
			subject.tracks.push(...thread.tracks);
			if (pid === tid || !hasMainThread.has(pid))
				subject.label = `${pid === tid ? name : process} ${pid}`;
			if (pid === tid)
				hasMainThread.add(pid);
		});
		return [...byPid.values()].map(process => {
			process.threads.sort((a, b) => a.id - b.id);
			return process.threads.length > 1 ? process : process.threads[0];
		});
	}

	/**
	 * @param {boolean} withInlined
	 * @returns {Calls}
	 */
	callsOf(withInlined) {
		if (withInlined)
			return this.calls;
		this.realCalls = this.realCalls || this.calls.without(id => this.functions[id].kind === "inlined");
		return this.realCalls;
	}

	/**
	 * @param {string} key Of a subject, or "" for all.
	 * @returns {Track[]}
	 */
	tracksOf(key) {
		return (this.subjects.get(key) || this).tracks;
	}

	/**
	 * @param {Track} track
	 * @param {number} time
	 * @returns {number} Its first entry that is not earlier, or its end.
	 */
	entryFrom({ first, end }, time) {
		while (first < end) {
			const middle = (first + end) >> 1;
			if (this.entries.time[middle] < time)
				first = middle + 1;
			else
				end = middle;
		}
		return first;
	}
}
