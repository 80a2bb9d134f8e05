// The sortable table of functions. Rows are made as scrolling reaches them.
/* global element, formatCost, formatShare, formatChange, changeClass */
/* exported FunctionTable, shareCell */
"use strict";

const ROWS_AT_ONCE = 50;

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} className
 * @property {(row: KeyedCost) => number | string} key
 * @property {(row: KeyedCost) => HTMLElement} cell
 */

/**
 * @param {number} cost
 * @param {number} whole
 * @returns {HTMLElement}
 */
function shareCell(cost, whole) {
	const cell = element("td", "figure", formatShare(cost, whole));
	cell.style.setProperty("--share", `${100 * cost / whole}%`);
	return cell;
}

/**
 * A narrow table leaves out the minor ones.
 * @param {Slice} slice
 * @param {"self" | "total"} measure
 * @param {string} heading
 * @returns {Column[]}
 */
function costColumns({ event, total, profile }, measure, heading) {
	/** @type {(name: string, side: "before" | "after") => Column} */
	const amount = (name, side) => ({
		heading: name,
		className: "figure minor",
		key: row => row[measure][side],
		cell: row => element("td", "figure minor", formatCost(row[measure][side], event.unit)),
	});
	/** @type {Column} */
	const change = {
		heading: `${heading} change`,
		className: "figure",
		key: row => row[measure].after - row[measure].before,
		cell: row => element("td", `figure ${changeClass(row[measure])}`, formatChange(row[measure], event.unit)),
	};
	/** @type {Column} */
	const share = {
		...amount(`${heading} %`, "after"),
		className: "figure",
		cell: row => shareCell(row[measure].after, total.after),
	};
	return profile.isComparison ? [change, amount(`${heading} before`, "before"), amount(`${heading} after`, "after")] :
		[share, amount(heading, "after")];
}

/**
 * @param {Func[]} functions
 * @returns {Column[]}
 */
function nameColumns(functions) {
	return [{
		heading: "Function",
		className: "",
		key: row => row.id,
		cell: row => {
			const { label, name, kind } = functions[row.id];
			const cell = element("td", "", label, element("span", "faint", kind === "inlined" ? " (inlined)" : ""));
			cell.title = name;
			return cell;
		},
	}, {
		heading: "Binary",
		className: "binary",
		key: row => functions[row.id].binary,
		cell: row => element("td", "binary", functions[row.id].binary),
	}];
}

class FunctionTable {
	/**
	 * @param {HTMLElement} scroller
	 * @param {(id: number, byArrow: boolean) => void} onChoice
	 */
	constructor(scroller, onChoice) {
		this.scroller = scroller;
		this.head = /** @type {HTMLElement} */ (scroller.querySelector("thead tr"));
		this.body = /** @type {HTMLElement} */ (scroller.querySelector("tbody"));
		this.onChoice = onChoice;
		/** @type {Column[]} */
		this.columns = [];
		/** @type {KeyedCost[]} */
		this.rows = [];
		this.listed = this.rows;
		/** @type {Uint8Array | null} By function. */
		this.filter = null;
		this.chosen = -1;
		this.sortColumn = 0;
		this.isAscending = false;
		scroller.addEventListener("scroll", () => {
			if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight)
				this.addRows();
		});
	}

	/**
	 * @param {Slice} slice That shares are of.
	 * @param {Slice} listed The part of it to list.
	 */
	show(slice, listed) {
		this.rows = listed.functionCosts();
		this.columns = [...costColumns(slice, "self", "Self"), ...costColumns(slice, "total", "Total"),
			...nameColumns(slice.profile.functions)];
		this.head.replaceChildren(...this.columns.map((column, index) => {
			const button = element("button", "", column.heading);
			button.addEventListener("click", () => {
				this.isAscending = index === this.sortColumn ? !this.isAscending : !column.className.includes("figure");
				this.sortColumn = index;
				this.sort();
			});
			return element("th", column.className, button);
		}));
		this.sort();
	}

	sort() {
		const { key } = this.columns[this.sortColumn];
		const sign = this.isAscending ? 1 : -1;
		const { rows } = this, values = rows.map(key), order = Int32Array.from(rows.keys());
		order.sort((a, b) => values[a] < values[b] ? -sign : values[a] > values[b] ? sign : rows[a].id - rows[b].id);
		this.rows = Array.from(order, index => rows[index]);
		[...this.head.children].forEach((heading, index) => heading.setAttribute("aria-sort",
			index !== this.sortColumn ? "none" : this.isAscending ? "ascending" : "descending"));
		this.list(this.filter);
	}

	/** @param {Uint8Array | null} filter */
	list(filter) {
		this.filter = filter;
		this.listed = filter ? this.rows.filter(row => filter[row.id]) : this.rows;
		this.body.replaceChildren();
		this.scroller.scrollTop = 0;
		this.addRows();
	}

	/** @param {number} id Or -1. */
	mark(id) {
		this.chosen = id;
		[...this.body.children].forEach((line, index) => line.classList.toggle("chosen", this.listed[index].id === id));
	}

	/** @param {number} step So many rows down from the chosen one. */
	move(step) {
		const from = this.listed.findIndex(row => row.id === this.chosen);
		const index = from < 0 ? 0 : Math.max(0, Math.min(this.listed.length - 1, from + step));
		if (!this.listed.length)
			return;
		while (index >= this.body.childElementCount)
			this.addRows();
		/** @type {HTMLElement} */ (this.body.children[index]).focus();
		this.onChoice(this.listed[index].id, from >= 0);
	}

	addRows() {
		const shown = this.body.childElementCount;
		for (const row of this.listed.slice(shown, shown + ROWS_AT_ONCE)) {
			const line = element("tr", row.id === this.chosen ? "chosen" : "", ...this.columns.map(column => column.cell(row)));
			line.tabIndex = -1;
			line.addEventListener("click", () => this.onChoice(row.id === this.chosen ? -1 : row.id, false));
			this.body.append(line);
		}
	}
}
