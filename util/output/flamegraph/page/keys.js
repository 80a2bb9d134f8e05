// What each key does.
/* global part */
/* exported Keys */
"use strict";

const ROWS_IN_A_PAGE = 10;

/** @typedef {Record<string, () => void>} Bindings */

class Keys {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		/** A control that was clicked keeps the focus, but unlike one that Tab led to it takes no keys. */
		this.isTabbing = false;
		document.addEventListener("pointerdown", () => this.isTabbing = false);
		document.addEventListener("keydown", event => {
			this.isTabbing = this.isTabbing || event.key === "Tab";
			if (event.ctrlKey || event.metaKey || event.altKey || part("#help").hasAttribute("open"))
				return;
			const action = this.bindingsFor(/** @type {HTMLElement} */ (event.target))[event.key];
			if (action) {
				event.preventDefault();
				action();
			}
		});
	}

	/**
	 * @param {HTMLElement} target
	 * @returns {Bindings}
	 */
	bindingsFor(target) {
		const isControl = this.isTabbing && target.matches("button, summary, #details tr");
		if (target === this.page.controls.searchBox)
			return this.inSearch();
		if (this.isTabbing && target.matches("select"))
			return {};
		return {
			...part("#rows").contains(target) ? this.inTable() : this.inGraph(),
			...this.anywhere(),
			...isControl ? { Enter: () => target.click() } : {},
		};
	}

	/** @returns {Bindings} */
	inSearch() {
		const { page } = this;
		return {
			Enter: () => {
				page.graph.scroller.focus();
				page.goToMatch(1);
			},
			Escape: () => {
				page.graph.scroller.focus();
				page.go({ search: "" });
			},
		};
	}

	/** @returns {Bindings} */
	inTable() {
		const { page } = this, { table } = page;
		return {
			ArrowUp: () => table.move(-1),
			ArrowDown: () => table.move(1),
			PageUp: () => table.move(-ROWS_IN_A_PAGE),
			PageDown: () => table.move(ROWS_IN_A_PAGE),
			Enter: () => page.goToMatch(1),
		};
	}

	/** @returns {Bindings} */
	inGraph() {
		const { page } = this, { graph } = page, { tree, zoomed } = graph, frame = graph.cursor || zoomed;
		/** @type {(next: Frame | null | undefined) => void} */
		const moveTo = next => {
			graph.scroller.focus();
			page.point(next || frame);
		};
		return {
			ArrowUp: () => moveTo(frame.parent),
			ArrowDown: () => moveTo([...tree.childrenOf(frame)].sort((a, b) => b.width - a.width)
				.find(child => frame.depth >= zoomed.depth || child.id === tree.pathOf(zoomed)[frame.depth])),
			ArrowLeft: () => moveTo(graph.neighbourOf(frame, -1)),
			ArrowRight: () => moveTo(graph.neighbourOf(frame, 1)),
			Enter: () => {
				page.zoom(frame);
				moveTo(frame);
			},
		};
	}

	/** @returns {Bindings} */
	anywhere() {
		const { page } = this, { graph, view, controls } = page;
		const inFocus = graph.cursor ? graph.cursor.id : view.chosen < 0 ? graph.zoomed.id : view.chosen;
		/** @type {(selector: string) => () => void} */
		const press = selector => () => part(selector).closest("[hidden]") || part(selector).click();
		return {
			"Backspace": () => page.zoom(graph.zoomed.parent),
			"Escape": () => page.go(view.search || view.chosen >= 0 || view.moment ? { search: "", chosen: -1, moment: null } :
				view.zoom.length ? { zoom: [] } : view.merged >= 0 ? { merged: -1 } : { range: null, window: null }),
			"/": () => {
				controls.searchBox.focus();
				controls.searchBox.select();
			},
			"n": () => page.goToMatch(1),
			"N": () => page.goToMatch(-1),
			"m": () => page.go({ merged: inFocus, zoom: [] }),
			"[": () => this.shiftRange(-1),
			"]": () => this.shiftRange(1),
			"z": () => page.go({ window: part("#magnify").hasAttribute("disabled") ? null : view.range }),
			"h": press("#heat"),
			"i": press("#invert"),
			"l": press("#inlined"),
			"f": press("#show-table"),
			"t": press("#theme"),
			"?": press("#show-help"),
		};
	}

	/** @param {number} direction */
	shiftRange(direction) {
		const { page } = this, { range } = page.view;
		if (!range)
			return;
		const length = range.to - range.from, from = Math.max(0, range.from + direction * length);
		if (from < page.profile.clock.length)
			page.go({ range: { from, to: from + length } });
	}
}
