// Ties the controls, the pointer and the keys to the graph and the table.
/* global Profile, Slice, Tree, Graph, Palette, FunctionTable */
/* global compileSearch, formatShare, summaryOf, shortCost, legendOf, showTooltip */
"use strict";

/**
 * @param {string} selector
 * @returns {HTMLElement}
 */
function part(selector) {
	return /** @type {HTMLElement} */ (document.querySelector(selector));
}

class Page {
	/** @param {Profile} profile */
	constructor(profile) {
		this.profile = profile;
		this.searchBox = /** @type {HTMLInputElement} */ (part("#search"));
		this.eventMenu = /** @type {HTMLSelectElement} */ (part("#event"));
		this.threadMenu = /** @type {HTMLSelectElement} */ (part("#thread"));
		this.widthMenu = /** @type {HTMLSelectElement} */ (part("#width"));
		this.help = /** @type {HTMLDialogElement} */ (part("#help"));
		/** @type {Shape} */
		this.shape = { inverted: profile.data.inverted, merged: -1, width: "both" };
		this.slice = new Slice(profile, 0, -1);
		this.graph = new Graph(part("#graph"), new Tree(this.slice, this.shape), new Palette(false));
		this.table = new FunctionTable(part("#functions"), id => this.highlight(id === this.table.chosen ? -1 : id));
		this.pointedByKey = false;
	}

	start() {
		const { data, isComparison } = this.profile;
		const [headline, ...rest] = data.verdict.split("\n");
		const prefersDark = matchMedia("(prefers-color-scheme: dark)");

		part("#verdict").hidden = !headline;
		part("#verdict summary").textContent = headline;
		part("#verdict pre").textContent = rest.join("\n").trim();
		part("#notes").hidden = !data.notes.length;
		part("#notes").textContent = data.notes.join("\n");
		this.eventMenu.append(...data.events.map(event => new Option(event.name)));
		this.eventMenu.hidden = data.events.length < 2;
		this.widthMenu.hidden = !isComparison;
		this.listThreads();
		this.setTheme(prefersDark.matches);
		prefersDark.addEventListener("change", () => this.setTheme(prefersDark.matches));
		this.showSlice();
		this.listen();
		part("#graph").focus();
	}

	listen() {
		const { graph } = this;
		const actions = {
			"#invert": () => this.reshape({ inverted: !this.shape.inverted }),
			"#show-table": () => this.toggleTable(),
			"#theme": () => this.setTheme(!graph.palette.isDark),
			"#show-help": () => this.help.showModal(),
			"#reset": () => this.reshape({ merged: -1 }),
		};
		for (const [selector, action] of Object.entries(actions))
			part(selector).addEventListener("click", action);
		this.searchBox.addEventListener("input", () => this.search());
		this.widthMenu.addEventListener("change", () => this.reshape({ width: this.widthMenu.value }));
		for (const menu of [this.eventMenu, this.threadMenu]) {
			menu.addEventListener("change", () => {
				this.listThreads();
				this.slice = new Slice(this.profile, this.eventMenu.selectedIndex, Number(this.threadMenu.value));
				this.showSlice();
			});
		}
		graph.canvas.addEventListener("mousemove", event =>
			this.point(graph.frameUnder(event), { x: event.clientX, y: event.clientY }));
		graph.canvas.addEventListener("mouseleave", () => this.point(null));
		graph.canvas.addEventListener("click", event => {
			const frame = graph.frameUnder(event);
			this.zoom(frame === graph.zoomed ? graph.zoomed.parent : frame);
		});
		graph.scroller.addEventListener("scroll", () => {
			if (!this.pointedByKey)
				this.point(null);
			graph.paintSoon();
		});
		new ResizeObserver(() => requestAnimationFrame(() => graph.layOut())).observe(graph.scroller);
		document.addEventListener("keydown", event => {
			if (!event.ctrlKey && !event.metaKey && !event.altKey && !this.help.open && this.obey(event))
				event.preventDefault();
		});
	}

	/**
	 * @param {KeyboardEvent} event
	 * @returns {boolean} Whether the key meant something.
	 */
	obey({ key, target }) {
		const { graph } = this;
		const frame = graph.cursor || graph.zoomed;
		/** @type {(next: Frame | null) => void} */
		const moveTo = next => this.point(next || frame);
		/** @type {Record<string, () => void>} */
		const inSearch = {
			Enter: () => {
				graph.scroller.focus();
				this.goToMatch(1);
			},
			Escape: () => {
				graph.scroller.focus();
				this.clearSearch();
			},
		};
		/** @type {Record<string, () => void>} */
		const inGraph = {
			ArrowUp: () => moveTo(frame.parent),
			ArrowDown: () => moveTo([...graph.tree.childrenOf(frame)].sort((a, b) => b.width - a.width)
				.find(child => frame.depth >= graph.zoomed.depth || isAncestor(child, graph.zoomed)) || null),
			ArrowLeft: () => moveTo(graph.neighbourOf(frame, -1)),
			ArrowRight: () => moveTo(graph.neighbourOf(frame, 1)),
			Enter: () => {
				this.zoom(frame);
				moveTo(frame);
			},
		};
		/** @type {Record<string, () => void>} */
		const anywhere = {
			"Backspace": () => this.zoom(graph.zoomed.parent),
			"Escape": () => graph.matches || this.searchBox.value ? this.clearSearch() :
				graph.zoomed.parent ? this.zoom(graph.tree.root) : this.reshape({ merged: -1 }),
			"/": () => {
				this.searchBox.focus();
				this.searchBox.select();
			},
			"n": () => this.goToMatch(1),
			"N": () => this.goToMatch(-1),
			"m": () => this.reshape({ merged: graph.cursor || this.table.chosen < 0 ? frame.id : this.table.chosen }),
			"i": () => part("#invert").click(),
			"f": () => part("#show-table").click(),
			"t": () => part("#theme").click(),
			"?": () => part("#show-help").click(),
		};
		if (target instanceof HTMLSelectElement)
			return false;
		const isOwnKey = key === "Enter" || part("#functions").contains(/** @type {Node} */ (target));
		const action = target === this.searchBox ? inSearch[key] :
			anywhere[key] || (target === graph.scroller || !isOwnKey ? inGraph[key] : undefined);
		if (action && action === inGraph[key])
			graph.scroller.focus();
		if (action)
			action();
		return Boolean(action);
	}

	/** Those that have the chosen event, the costliest first. */
	listThreads() {
		const costs = this.profile.threadCosts(this.eventMenu.selectedIndex);
		const total = costs.reduce((sum, cost) => sum + cost, 0);
		const threads = [...costs.keys()].filter(thread => costs[thread]).sort((a, b) => costs[b] - costs[a]);
		const chosen = this.threadMenu.value;
		this.threadMenu.replaceChildren(new Option(`All threads (${threads.length})`, "-1"));
		for (const thread of threads) {
			this.threadMenu.append(new Option(`${this.profile.data.threads[thread]}: ${formatShare(costs[thread], total)}`,
				String(thread), false, String(thread) === chosen));
		}
		this.threadMenu.hidden = this.profile.data.threads.length < 2;
	}

	showSlice() {
		part("#summary").textContent = summaryOf(this.slice);
		this.table.show(this.slice);
		this.reshape({});
		if (this.graph.matches)
			this.showMatches(this.graph.matches);
	}

	/** @param {Partial<Shape>} change */
	reshape(change) {
		this.shape = { ...this.shape, ...change };
		part("#invert").setAttribute("aria-pressed", String(this.shape.inverted));
		this.graph.show(new Tree(this.slice, this.shape));
		this.describeView();
	}

	/** @param {Frame | null} frame */
	zoom(frame) {
		if (!frame)
			return;
		this.graph.zoom(frame, !matchMedia("(prefers-reduced-motion: reduce)").matches);
		this.describeView();
	}

	describeView() {
		const { zoomed } = this.graph, { merged, inverted } = this.shape, { functions } = this.profile;
		const words = [];
		if (merged >= 0)
			words.push(`${inverted ? "Callers" : "All calls"} of ${functions[merged].label}`);
		if (zoomed.parent)
			words.push(`Zoomed into ${functions[zoomed.id].label}`);
		part("#reset").toggleAttribute("disabled", !words.length);
		part("#place").textContent = !zoomed.width ? "No samples match these choices" :
			words.length ? `${words.join(". ")}: ${shortCost(this.slice, zoomed.cost)}` :
				inverted ? "Sampled functions, with their callers below" : "Callers, with what they call below";
		part("#legend").replaceChildren(...legendOf(this.graph));
		this.point(null);
	}

	/**
	 * @param {Frame | null} frame
	 * @param {{x: number, y: number}} [pointer] Absent when a key led there.
	 */
	point(frame, pointer) {
		const { graph } = this;
		this.pointedByKey = !pointer;
		if (frame)
			showTooltip(part("#tooltip"), graph, frame, pointer || graph.reveal(frame));
		else
			part("#tooltip").hidden = true;
		graph.canvas.style.cursor = frame ? "pointer" : "";
		if (frame !== graph.cursor)
			graph.paintSoon();
		graph.cursor = frame;
	}

	search() {
		const query = this.searchBox.value.trim();
		let matches = null, fault = "";
		try {
			const accepts = compileSearch(query);
			if (query)
				matches = Uint8Array.from(this.profile.functions, func => Number(accepts(func.name) || accepts(func.label)));
		} catch (error) {
			fault = "not a valid regex";
		}
		this.table.list(matches);
		this.table.mark(-1);
		this.showMatches(matches);
		part("#matched").append(fault);
	}

	clearSearch() {
		this.searchBox.value = "";
		this.search();
	}

	/** @param {number} id A function, or -1 to go back to the search. */
	highlight(id) {
		this.table.mark(id);
		this.showMatches(id < 0 ? this.table.filter : Uint8Array.from(this.profile.functions, (_, each) => Number(each === id)));
	}

	/** @param {Uint8Array | null} matches */
	showMatches(matches) {
		const cost = matches && this.slice.matchedCost(matches);
		part("#matched").textContent = !cost ? "" : cost.before || cost.after ? shortCost(this.slice, cost) : "no match";
		this.graph.matches = matches;
		this.graph.layOut();
	}

	/** @param {number} step */
	goToMatch(step) {
		const frames = this.graph.matchingFrames();
		const at = frames.findIndex(frame => frame === this.graph.cursor);
		if (frames.length)
			this.point(frames[at < 0 ? 0 : (at + step + frames.length) % frames.length]);
	}

	toggleTable() {
		const { scroller } = this.table;
		scroller.hidden = !scroller.hidden;
		part("#show-table").setAttribute("aria-pressed", String(!scroller.hidden));
	}

	/** @param {boolean} isDark */
	setTheme(isDark) {
		document.documentElement.dataset.theme = isDark ? "dark" : "light";
		this.graph.palette = new Palette(isDark);
		this.graph.paintSoon();
		part("#legend").replaceChildren(...legendOf(this.graph));
	}
}

/**
 * @param {Frame} frame
 * @param {Frame | null} other
 * @returns {boolean} A frame counts as its own.
 */
function isAncestor(frame, other) {
	while (other && other !== frame)
		other = other.parent;
	return other === frame;
}

new Page(new Profile(JSON.parse(part("#profile").textContent || ""))).start();
