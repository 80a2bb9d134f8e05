// The panel beside the table: a function's callers, callees and lines, or one wait or sample.
/* global element, formatCost, formatChange, changeClass, shortCost, shareCell, stateName, formatTime, wakerOf */
/* exported Details */
"use strict";

/** sources.c embeds as many. */
const CONTEXT_LINES = 5;
const MOST_RELATIVES = 200;

class Details {
	/**
	 * @param {HTMLElement} panel
	 * @param {(change: Partial<View>) => void} go
	 */
	constructor(panel, go) {
		this.panel = panel;
		this.go = go;
	}

	/**
	 * @param {string} label
	 * @param {Partial<View>} change
	 * @returns {HTMLElement}
	 */
	button(label, change) {
		const made = element("button", "", label);
		made.addEventListener("click", () => this.go(change));
		return made;
	}

	/**
	 * @param {string} id
	 * @param {HTMLElement[]} headings
	 * @param {HTMLElement[]} rows
	 * @param {string} [remark]
	 * @returns {HTMLElement}
	 */
	column(id, headings, rows, remark) {
		const body = element("tbody", "");
		for (const row of rows)
			body.append(row);
		const made = element("div", "column", element("table", "", element("thead", "", element("tr", "", ...headings)), body));
		made.id = id;
		if (remark)
			made.append(element("p", "", remark));
		return made;
	}

	/**
	 * @param {Func} func
	 * @param {number} id
	 * @param {HTMLElement} beside
	 * @returns {HTMLElement} A row that leads to the function.
	 */
	link(func, id, beside) {
		const name = element("td", "", func.label);
		const row = element("tr", "", ...beside.matches(".figure") ? [beside, name] : [name, beside]);
		row.title = func.name;
		row.tabIndex = 0;
		row.addEventListener("click", () => this.go({ chosen: id, moment: null }));
		return row;
	}

	/**
	 * @param {HTMLElement[]} heading
	 * @param {HTMLElement[]} columns
	 */
	fill(heading, columns) {
		const close = element("button", "close", "×");
		close.setAttribute("aria-label", "Close");
		close.addEventListener("click", () => {
			this.go({ chosen: -1, moment: null });
			this.panel.hidden = true;
		});
		this.panel.replaceChildren(element("header", "", ...heading, close), element("div", "columns", ...columns));
		this.panel.hidden = false;
	}

	/**
	 * @param {Slice} slice
	 * @param {string} title
	 * @param {KeyedCost[]} relatives
	 * @returns {HTMLElement}
	 */
	relativesColumn({ profile, event, total }, title, relatives) {
		/** @type {(cost: Cost) => number} */
		const size = ({ before, after }) => Math.abs(after - before);
		const rows = relatives.sort((a, b) => size(b.total) - size(a.total) || a.id - b.id).slice(0, MOST_RELATIVES)
			.map(({ id, total: cost }) => this.link(profile.functions[id], id, profile.isComparison ?
				element("td", `figure ${changeClass(cost)}`, formatChange(cost, event.unit)) :
				shareCell(cost.after, total.after)));
		const made = this.column(title.toLowerCase(),
			[element("th", "figure", profile.isComparison ? "Change" : "Total"), element("th", "", title)], rows,
			!rows.length ? "None" : relatives.length > rows.length ? `And ${relatives.length - rows.length} more` : "");
		made.classList.toggle("comparison", profile.isComparison);
		return made;
	}

	/**
	 * @param {Slice} slice
	 * @param {number} file
	 * @param {KeyedCost[]} costs Of that file's lines.
	 * @param {KeyedCost} hottest
	 * @returns {HTMLElement[]}
	 */
	sourceRows({ profile, calls: { places }, total }, file, costs, hottest) {
		const { name, text, isNewer } = profile.files[file - 1] || { name: "" };
		const byLine = new Map(costs.map(cost => [places.line[cost.id], cost]));
		const numbers = new Set(byLine.keys());
		for (const line of byLine.keys()) {
			for (let near = line - CONTEXT_LINES; text && near <= line + CONTEXT_LINES; near++)
				numbers.add(near in text ? near : line);
		}
		/** @type {(cost: number | undefined) => HTMLElement} */
		const figure = cost => cost ? shareCell(cost, total.after) : element("td", "figure");
		/** @type {(words: string) => HTMLElement} */
		const aside = words =>
			element("tr", "", figure(0), figure(0), element("td", "number"), element("td", "faint", words));
		const rows = [...numbers].sort((a, b) => a - b).flatMap((line, index, all) => {
			const cost = byLine.get(line), source = text && text[line];
			const row = element("tr", cost === hottest ? "hottest" : "", figure(cost && cost.self.after),
				figure(cost && cost.total.after), element("td", "number", line ? String(line) : ""),
				source === undefined ? element("td", "faint", line ? name : "no line") : element("td", "", source));
			return source !== undefined && index && all[index - 1] < line - 1 ? [aside("⋯"), row] : [row];
		});
		return text && Object.keys(text).length ?
			[aside(name + (isNewer ? ", changed since the recording" : "")), ...rows] : rows;
	}

	/**
	 * @param {Slice} slice
	 * @param {KeyedCost[]} lines
	 * @returns {HTMLElement}
	 */
	linesColumn(slice, lines) {
		const { file } = slice.calls.places, { files } = slice.profile;
		lines.sort((a, b) => b.total.after - a.total.after || a.id - b.id);
		const hottest = lines.find(line => file[line.id]) || lines[0];
		const rows = [...new Set(lines.map(line => file[line.id]))].flatMap(each =>
			this.sourceRows(slice, each, lines.filter(line => file[line.id] === each), hottest));
		const { text } = files[file[hottest.id] - 1];
		return this.column("lines", [element("th", "figure", "Self"), element("th", "figure", "Total"),
			element("th", "number", "Line"), element("th", "", "Source")], rows,
		!text ? "perf flamegraph --source adds the text." : Object.keys(text).length ? "" : "The file could not be read.");
	}

	/**
	 * @param {Slice} slice
	 * @param {number} id
	 */
	showFunction(slice, id) {
		const { functions } = slice.profile, func = functions[id];
		const { callers, callees, lines } = slice.around(id);
		const cost = slice.matchedCost(Uint8Array.from(functions, each => Number(each === func)));
		const name = element("h2", "", func.label);
		const columns = [this.relativesColumn(slice, "Callers", callers), this.relativesColumn(slice, "Callees", callees)];
		name.title = func.name;
		if (lines.some(line => slice.calls.places.line[line.id]))
			columns.push(this.linesColumn(slice, lines));
		this.fill([name, element("span", "faint", `All calls: ${shortCost(slice, cost)}`),
			this.button("Merge calls", { merged: id, zoom: [], inverted: false, chosen: -1 })], columns);
		const hottest = this.panel.querySelector(".hottest"), scroller = columns[2];
		if (hottest) {
			scroller.scrollTop =
				hottest.getBoundingClientRect().top - scroller.getBoundingClientRect().top - scroller.clientHeight / 2;
		}
	}

	/**
	 * @param {Profile} profile
	 * @param {Moment} moment
	 * @returns {HTMLElement[]} The innermost first.
	 */
	stackRows({ calls, entries, functions, files }, { entry }) {
		const { places } = calls, rows = [];
		for (let call = calls.leafOf[entries.stack[entry]]; call >= 0; call = calls.parent[call]) {
			const func = functions[calls.func[call]], place = calls.place[call];
			const origin = places.line[place] ? `${files[places.file[place] - 1].name}:${places.line[place]}` : func.binary;
			if (func.kind !== "command")
				rows.push(this.link(func, calls.func[call], element("td", "faint", origin)));
		}
		return rows;
	}

	/**
	 * @param {Profile} profile
	 * @param {Moment} moment
	 */
	showMoment(profile, moment) {
		const { thread, entry, state, wait } = moment;
		const start = formatTime(wait ? wait.from : profile.entries.time[entry], 1000);
		const waker = wakerOf(profile, moment), ending = waker ? `, woken by ${waker.label}` : "";
		const length = wait ? ` for ${formatCost(wait.to - wait.from, "time")}` : "";
		this.fill([element("h2", "", thread.label),
			element("span", "faint", `${stateName(state)}${length} at ${start}${ending}`),
			...waker && waker.moment ? [this.button("Go to its waker", { moment: waker.moment })] : [],
			...wait ? [this.button("Select its time", { range: { from: wait.from, to: wait.to + 1 } })] : []],
		[this.column("stack", [element("th", "", "Stack"), element("th", "")], this.stackRows(profile, moment)),
			...waker && waker.stack.length ? [this.column("waker-stack", [element("th", "", `Woken by ${waker.label} in`)],
				waker.stack.map(name => element("tr", "", element("td", "", name))))] : []]);
	}
}
