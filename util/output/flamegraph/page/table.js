// The sortable table of functions. Rows are made as scrolling reaches them.
/* global element, formatCost, formatShare, formatChange, changeClass */
/* exported FunctionTable */
"use strict";

const ROWS_AT_ONCE = 100;

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} className
 * @property {(row: FunctionCost) => number | string} key
 * @property {(row: FunctionCost) => HTMLElement} cell
 */

/**
 * @param {Slice} slice
 * @param {"self" | "total"} part
 * @param {string} heading
 * @returns {Column[]}
 */
function costColumns({ event, total, profile }, part, heading) {
	/** @type {(name: string, side: "before" | "after") => Column} */
	const amount = (name, side) => ({
		heading: name,
		className: "figure",
		key: row => row[part][side],
		cell: row => element("td", "figure", formatCost(row[part][side], event.isTime)),
	});
	/** @type {Column} */
	const change = {
		heading: `${heading} change`,
		className: "figure",
		key: row => row[part].after - row[part].before,
		cell: row => element("td", `figure ${changeClass(row[part])}`, formatChange(row[part], event.isTime)),
	};
	/** @type {Column} */
	const share = {
		...amount(`${heading} %`, "after"),
		cell: row => {
			const cell = element("td", "figure", formatShare(row[part].after, total.after));
			cell.style.setProperty("--share", `${100 * row[part].after / total.after}%`);
			return cell;
		},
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
	 * @param {(id: number) => void} onChoice
	 */
	constructor(scroller, onChoice) {
		this.scroller = scroller;
		this.head = /** @type {HTMLElement} */ (scroller.querySelector("thead tr"));
		this.body = /** @type {HTMLElement} */ (scroller.querySelector("tbody"));
		this.onChoice = onChoice;
		/** @type {Column[]} */
		this.columns = [];
		/** @type {FunctionCost[]} */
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

	/** @param {Slice} slice */
	show(slice) {
		this.rows = slice.functionCosts();
		this.columns = [...costColumns(slice, "self", "Self"), ...costColumns(slice, "total", "Total"),
			...nameColumns(slice.profile.functions)];
		this.head.replaceChildren(...this.columns.map((column, index) => {
			const button = element("button", "", column.heading);
			button.addEventListener("click", () => {
				this.isAscending = index === this.sortColumn ? !this.isAscending : column.className !== "figure";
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
		this.rows.sort((a, b) => key(a) < key(b) ? -sign : key(a) > key(b) ? sign : a.id - b.id);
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

	addRows() {
		const shown = this.body.childElementCount;
		for (const row of this.listed.slice(shown, shown + ROWS_AT_ONCE)) {
			const line = element("tr", row.id === this.chosen ? "chosen" : "", ...this.columns.map(column => column.cell(row)));
			line.tabIndex = 0;
			line.addEventListener("click", () => this.onChoice(row.id));
			line.addEventListener("keydown", event => event.key === "Enter" && line.click());
			this.body.append(line);
		}
	}
}
