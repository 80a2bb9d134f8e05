// The menus, buttons and splitters. They ask the page for a view, and show the one that it has.
/* global part, counted, formatShare */
/* exported Controls */
"use strict";

const LEAST_PANEL_HEIGHT = 48;

class Controls {
	/** @param {Page} page */
	constructor(page) {
		const { settings, isComparison, functions } = page.profile;
		const [headline, ...rest] = settings.verdict.split("\n");
		this.page = page;
		this.searchBox = /** @type {HTMLInputElement} */ (part("#search"));
		this.eventMenu = /** @type {HTMLSelectElement} */ (part("#event"));
		this.threadMenu = /** @type {HTMLSelectElement} */ (part("#thread"));
		this.widthMenu = /** @type {HTMLSelectElement} */ (part("#width"));
		part("#verdict").hidden = !headline;
		part("#verdict summary").textContent = headline;
		part("#verdict pre").textContent = rest.join("\n").trim();
		part("#notes").hidden = !settings.notes.length;
		part("#notes").textContent = settings.notes.join("\n");
		part("#inlined").hidden = !functions.some(func => func.kind === "inlined");
		part("#rows").classList.toggle("comparison", isComparison);
		this.eventMenu.append(...settings.events.map(event => new Option(event.name)));
		this.eventMenu.hidden = settings.events.length < 2;
		this.threadMenu.hidden = page.profile.threads.length < 2;
		this.widthMenu.hidden = !isComparison;
		this.listen();
	}

	listen() {
		const { page } = this;
		const actions = {
			"#invert": () => page.invert(),
			"#inlined": () => page.toggleInlined(),
			"#show-table": () => this.togglePanels(),
			"#theme": () => page.setTheme(!page.graph.palette.isDark),
			"#show-help": () => /** @type {HTMLDialogElement} */ (part("#help")).showModal(),
			"#reset": () => page.go({ merged: -1, zoom: [] }),
			"#heat": () => page.go({ heat: !page.view.heat }),
			"#magnify": () => page.go({ window: page.view.range }),
			"#whole": () => page.go({ range: null, window: null }),
		};
		for (const [selector, action] of Object.entries(actions))
			part(selector).addEventListener("click", action);
		// A search is one step in the history, however many keys it takes.
		this.searchBox.addEventListener("input", () =>
			page.go({ search: this.searchBox.value, chosen: -1 }, Boolean(page.view.search)));
		this.widthMenu.addEventListener("change", () => page.go({ width: this.widthMenu.value }));
		this.eventMenu.addEventListener("change", () => page.go({ event: this.eventMenu.selectedIndex }));
		this.threadMenu.addEventListener("change", () => page.go({ subject: this.threadMenu.value }));
		document.querySelectorAll(".splitter").forEach(splitter => this.makeDraggable(/** @type {HTMLElement} */ (splitter)));
	}

	/** @param {HTMLElement} splitter */
	makeDraggable(splitter) {
		const panel = part(`#${splitter.dataset.sizes}`), sign = Number(splitter.dataset.sign);
		let sizeAtTop = 0;
		splitter.addEventListener("pointerdown", event => {
			sizeAtTop = panel.offsetHeight - sign * event.clientY;
			splitter.setPointerCapture(event.pointerId);
			event.preventDefault();
		});
		splitter.addEventListener("pointermove", event => {
			const size = Math.max(LEAST_PANEL_HEIGHT, Math.min(0.7 * innerHeight, sizeAtTop + sign * event.clientY));
			if (splitter.hasPointerCapture(event.pointerId))
				panel.style.setProperty("--size", `${size}px`);
		});
	}

	togglePanels() {
		const panels = part("#panels");
		panels.hidden = !panels.hidden;
		part("#show-table").setAttribute("aria-pressed", String(!panels.hidden));
	}

	/**
	 * Each process, the costliest first, with its threads below it.
	 * @param {number} event
	 */
	listThreads(event) {
		const { processes, tracks, threads } = this.page.profile;
		/** @type {(owner: {tracks: Track[]}) => number} */
		const costOf = owner => owner.tracks.reduce((sum, track) => sum + (track.event === event ? track.total : 0), 0);
		const total = costOf({ tracks }), options = document.createDocumentFragment();
		/** @type {(subjects: Subject[], indent: string) => void} */
		const add = (subjects, indent) => {
			const costs = subjects.map(subject => ({ subject, cost: costOf(subject) }));
			for (const { subject, cost } of costs.sort((a, b) => b.cost - a.cost)) {
				const members = subject.threads.length ? `, ${counted(subject.threads.length, "thread")}` : "";
				options.append(new Option(`${indent}${subject.label}${members}: ${formatShare(cost, total)}`, subject.key));
				add(subject.threads, "\u00a0".repeat(4));
			}
		};
		add(processes, "");
		this.threadMenu.replaceChildren(new Option(`All threads (${threads.length})`, ""), options);
	}

	/**
	 * @param {View} view
	 * @param {(...fields: (keyof View)[]) => boolean} changed
	 */
	show(view, changed) {
		if (changed("event"))
			this.listThreads(view.event);
		if (changed("event", "subject"))
			this.threadMenu.value = view.subject;
		if (this.searchBox.value !== view.search)
			this.searchBox.value = view.search;
		this.eventMenu.selectedIndex = view.event;
		this.widthMenu.value = view.width;
		part("#invert").setAttribute("aria-pressed", String(view.inverted));
		part("#inlined").setAttribute("aria-pressed", String(view.inlined));
		part("#heat").setAttribute("aria-pressed", String(view.heat));
		part("#reset").toggleAttribute("disabled", view.merged < 0 && !view.zoom.length);
		part("#magnify").toggleAttribute("disabled", !view.range || JSON.stringify(view.range) === JSON.stringify(view.window));
		part("#whole").toggleAttribute("disabled", !view.range && !view.window);
	}
}
