// The view, and how it is written in the page's address. Functions and times are named in ways that
// still hold when the page is made again.
/* global momentAt */
/* exported Address */
"use strict";

/**
 * @typedef {object} View
 * @property {number} event
 * @property {string} subject The key of a process or thread, or "" for all.
 * @property {Span | null} range That the graph and the table count.
 * @property {Span | null} window That the timeline shows.
 * @property {boolean} heat
 * @property {boolean} inverted
 * @property {boolean} inlined
 * @property {string} width
 * @property {number} merged A function, or -1.
 * @property {number[]} zoom The functions from the root to the frame.
 * @property {string} search
 * @property {number} chosen A function, or -1.
 * @property {Moment | null} moment
 */

class Address {
	/** @param {Profile} profile */
	constructor(profile) {
		this.profile = profile;
		/** @type {Map<string, number> | null} */
		this.idByToken = null;
	}

	/**
	 * @param {number} id
	 * @returns {string} A hash, since a stack of C++ names would not fit in an address.
	 */
	tokenOf(id) {
		const { name, binary, kind } = this.profile.functions[id], text = `${name}\n${binary}\n${kind}`;
		let low = 0x811c9dc5, high = 0;
		for (let i = 0; i < text.length; i++) {
			low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
			high = (31 * high + text.charCodeAt(i)) % 1291;
		}
		return (high * 2 ** 32 + (low >>> 0)).toString(36);
	}

	/**
	 * @param {string | null} token
	 * @returns {number} Or -1.
	 */
	idOf(token) {
		if (!token)
			return -1;
		this.idByToken = this.idByToken || new Map(this.profile.functions.map((_, id) => [this.tokenOf(id), id]));
		const id = this.idByToken.get(token);
		return id === undefined ? -1 : id;
	}

	/**
	 * @param {number} time
	 * @returns {string} By the recording's clock.
	 */
	secondsOf(time) {
		const { originSeconds, originRest } = this.profile.clock, sum = originRest + time;
		return `${originSeconds + Math.floor(sum / 1e9)}.${String(sum % 1e9).padStart(9, "0")}`.replace(/\.?0*$/, "");
	}

	/**
	 * @param {string | undefined} seconds
	 * @returns {number} Or NaN.
	 */
	timeOf(seconds) {
		const { originSeconds, originRest } = this.profile.clock, found = /^(\d+)(?:\.(\d{1,9}))?$/.exec(seconds || "");
		return found ? (Number(found[1]) - originSeconds) * 1e9 + Number((found[2] || "").padEnd(9, "0")) - originRest : NaN;
	}

	/**
	 * @param {Span} span
	 * @returns {string} As --time takes it, with both ends included.
	 */
	textOf({ from, to }) {
		return `${this.secondsOf(from)},${this.secondsOf(to - 1)}`;
	}

	/**
	 * @param {string | null} text
	 * @returns {Span | null}
	 */
	spanOf(text) {
		const [first, last] = (text || "").split(",").map(seconds => this.timeOf(seconds));
		const isValid = this.profile.clock.length && first <= last && last >= 0 && last < 2 ** 53;
		return isValid ? { from: Math.max(0, first), to: last + 1 } : null;
	}

	/**
	 * @param {string} hash
	 * @returns {View} What it names that this page lacks is left at its default.
	 */
	read(hash) {
		const { profile } = this, given = new URLSearchParams(hash.slice(1));
		const subject = given.get("thread") || "", width = given.get("width") || "";
		const zoom = (given.get("zoom") || "").split(".").map(token => this.idOf(token));
		const [key, seconds] = (given.get("at") || "").split(","), thread = profile.subjects.get(key);
		return {
			event: Math.max(0, profile.settings.events.findIndex(event => event.name === given.get("event"))),
			subject: profile.subjects.has(subject) ? subject : "",
			range: this.spanOf(given.get("time")),
			window: this.spanOf(given.get("window")),
			heat: given.get("heat") === "1",
			inverted: given.has("inverted") ? given.get("inverted") === "1" : profile.settings.inverted,
			inlined: given.get("inlined") !== "0",
			width: profile.isComparison && ["before", "after"].includes(width) ? width : "both",
			merged: this.idOf(given.get("merge")),
			zoom: zoom.slice(0, [...zoom, -1].indexOf(-1)),
			search: given.get("search") || "",
			chosen: this.idOf(given.get("function")),
			moment: thread && profile.clock.length && this.timeOf(seconds) >= 0 ?
				momentAt(profile, thread, this.timeOf(seconds), 0) : null,
		};
	}

	/**
	 * @param {View} view
	 * @returns {string}
	 */
	write(view) {
		const { settings, entries } = this.profile, { moment } = view;
		const fields = {
			event: view.event > 0 && settings.events[view.event].name,
			thread: view.subject,
			time: view.range && this.textOf(view.range),
			window: view.window && this.textOf(view.window),
			heat: view.heat && "1",
			inverted: view.inverted !== settings.inverted && String(Number(view.inverted)),
			inlined: !view.inlined && "0",
			width: view.width !== "both" && view.width,
			merge: view.merged >= 0 && this.tokenOf(view.merged),
			zoom: view.zoom.map(id => this.tokenOf(id)).join("."),
			search: view.search,
			function: view.chosen >= 0 && this.tokenOf(view.chosen),
			at: moment && `${moment.thread.key},${this.secondsOf(entries.time[moment.entry])}`,
		};
		const given = new URLSearchParams();
		for (const [name, value] of Object.entries(fields)) {
			if (value)
				given.set(name, value);
		}
		return `#${given}`.replace(/%2C/g, ",");
	}
}
