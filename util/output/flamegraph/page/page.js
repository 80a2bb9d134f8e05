// Holds the view, keeps it in the address, and brings every panel in line with it.
/* global Address, Ledger, Slice, Tree, Graph, Palette, FunctionTable, Details, Timeline, Controls, Keys */
/* global part, compileSearch, summaryOf, shortCost, placeOf, legendOf, describeFrame, showTooltip */
/* exported Page */
"use strict";

class Page {
	/** @param {Profile} profile */
	constructor(profile) {
		const prefersDark = matchMedia("(prefers-color-scheme: dark)");
		this.profile = profile;
		this.ledger = new Ledger(profile);
		this.address = new Address(profile);
		/** @type {View} */
		this.view = this.allowed(this.address.read(location.hash));
		this.slice = this.makeSlice();
		this.graph = new Graph(part("#graph"), new Tree(this.slice, this.view), new Palette(prefersDark.matches));
		this.table = new FunctionTable(part("#rows"), (chosen, byArrow) => this.go({ chosen, moment: null }, byArrow));
		this.details = new Details(part("#details"), change => this.go(change));
		/** @type {Controls} */
		this.controls = new Controls(this);
		/** @type {Timeline | null} */
		this.timeline = profile.clock.length ? new Timeline(this) : null;
		/** @type {Keys} */
		this.keys = new Keys(this);
		this.pointedByKey = false;
		/** @type {{left: View, reached: View} | null} By the last inversion. */
		this.inversion = null;
		this.show(null);
		this.setTheme(prefersDark.matches);
		prefersDark.addEventListener("change", () => this.setTheme(prefersDark.matches));
		this.listen();
	}

	listen() {
		const { graph } = this;
		addEventListener("hashchange", () => this.take(this.allowed(this.address.read(location.hash))));
		graph.canvas.addEventListener("mousemove", event =>
			this.point(graph.frameUnder(event), { x: event.clientX, y: event.clientY }));
		graph.canvas.addEventListener("mouseleave", () => this.point(null));
		graph.canvas.addEventListener("click", event => {
			const frame = graph.frameUnder(event);
			// The first half of a double click has moved the frames.
			if (event.detail < 2)
				this.zoom(frame === graph.zoomed ? graph.zoomed.parent : frame);
		});
		graph.scroller.addEventListener("scroll", () => {
			if (!this.pointedByKey)
				this.point(null);
			graph.paintSoon();
		});
		new ResizeObserver(() => requestAnimationFrame(() => graph.layOut())).observe(graph.scroller);
	}

	/**
	 * What was live in a range cannot be told from the samples of what is live in the end.
	 * @param {View} view
	 * @returns {View}
	 */
	allowed(view) {
		return this.profile.settings.events[view.event].isOfOneMoment ? { ...view, range: null } : view;
	}

	/**
	 * @param {Partial<View>} change
	 * @param {boolean} [amendsLastStep] Of the history.
	 */
	go(change, amendsLastStep) {
		const view = this.allowed({ ...this.view, ...change });
		const hash = this.address.write(view), isNew = hash !== this.address.write(this.view);
		this.take(view);
		if (isNew)
			history[amendsLastStep ? "replaceState" : "pushState"](null, "", hash);
	}

	/** @param {View} view */
	take(view) {
		const previous = this.view;
		this.view = view;
		this.show(previous);
	}

	/** @returns {Slice} */
	makeSlice() {
		const { profile } = this, { event, subject, range, inlined } = this.view;
		const tracks = profile.tracksOf(subject).filter(track => track.event === event);
		return new Slice(profile, profile.callsOf(inlined), event, this.ledger.weigh(tracks, range));
	}

	/** @param {View | null} previous What is shown now, or null at the start. */
	show(previous) {
		const { view, graph, table } = this;
		/** @type {(shown: View, field: keyof View) => string} */
		const textOf = (shown, field) => JSON.stringify(field === "moment" ? shown.moment && shown.moment.entry : shown[field]);
		/** @type {(...fields: (keyof View)[]) => boolean} */
		const changed = (...fields) => !previous || fields.some(field => textOf(view, field) !== textOf(previous, field));
		const isNewSlice = changed("event", "subject", "range", "inlined");
		const isNewTree = isNewSlice || changed("inverted", "merged", "width"), isNewZoom = isNewTree || changed("zoom");
		const areNewMatches = changed("search", "chosen");

		this.controls.show(view, changed);
		if (this.timeline)
			this.timeline.show(view, changed);
		if (previous && isNewSlice)
			this.slice = this.makeSlice();
		part("#summary").textContent = summaryOf(this.slice);
		if (isNewTree || areNewMatches)
			graph.take(previous && isNewTree ? new Tree(this.slice, view) : graph.tree, this.findMatches());
		if (isNewZoom) {
			graph.zoom(graph.tree.follow(view.zoom), !isNewTree && !matchMedia("(prefers-reduced-motion: reduce)").matches);
			this.describeZoom();
		} else if (changed("search")) {
			table.list(table.filter);
		}
		if (areNewMatches) {
			table.mark(view.chosen);
			graph.layOut();
			graph.revealMatches();
		}
		if (isNewZoom || changed("chosen", "moment"))
			this.showDetails();
	}

	/** @returns {Uint8Array | null} By function: the chosen one, or else those that the search finds. */
	findMatches() {
		const { functions } = this.profile, { chosen } = this.view, query = this.view.search.trim();
		let found = null, fault = "";
		try {
			const accepts = compileSearch(query);
			found = query ? Uint8Array.from(functions, func => Number(accepts(func.name) || accepts(func.label))) : null;
		} catch (error) {
			fault = "not a valid regex";
		}
		const matches = chosen < 0 ? found : Uint8Array.from(functions, (_, id) => Number(id === chosen));
		const cost = matches && this.slice.matchedCost(matches);
		this.table.filter = found;
		part("#matched").textContent = !cost ? fault : cost.before || cost.after ? shortCost(this.slice, cost) : "no match";
		return matches;
	}

	describeZoom() {
		const { graph, slice } = this, { functions } = this.profile, { tree, zoomed } = graph;
		const focus = zoomed.parent ? zoomed.id : this.view.merged;
		const scope = [
			focus < 0 ? "" : `Only stacks through ${zoomed.parent ? "this call of " : ""}${functions[focus].label}` +
				(this.profile.isComparison ? "." : "; shares are of all."),
			part("#inlined").hidden ? "" : "Self includes inlined calls, as in perf report."].join(" ").trim();
		this.table.show(slice, focus < 0 ? slice : tree.sliceOf(zoomed));
		part("#scope").textContent = part("#scope").title = scope;
		part("#scope").hidden = !scope;
		part("#place").textContent = part("#place").title = placeOf(graph, this.view.zoom);
		part("#legend").replaceChildren(...legendOf(graph));
		this.point(null);
	}

	showDetails() {
		const { moment, chosen, merged } = this.view, { zoomed } = this.graph;
		const id = chosen >= 0 ? chosen : zoomed.parent ? zoomed.id : merged;
		if (moment)
			this.details.showMoment(this.profile, moment);
		else if (id >= 0)
			this.details.showFunction(this.slice, id);
		else
			this.details.panel.hidden = true;
	}

	/** @param {Frame | null} frame */
	zoom(frame) {
		if (frame)
			this.go({ zoom: this.graph.tree.pathOf(frame), moment: null });
	}

	/** The function in focus stays so, as the root of its callers or callees. Inverting again leads back. */
	invert() {
		const { view, inversion } = this, { zoomed } = this.graph, inverted = !view.inverted;
		const isUndoing = inversion && view.inverted === inversion.reached.inverted &&
			view.merged === inversion.reached.merged && !view.zoom.length;
		this.go(isUndoing ? { inverted, merged: inversion.left.merged, zoom: inversion.left.zoom } :
			{ inverted, merged: zoomed.parent ? zoomed.id : view.merged, zoom: [] });
		this.inversion = isUndoing ? null : { left: view, reached: this.view };
	}

	/** The zoom stays, on the same path with or without its inlined calls. */
	toggleInlined() {
		const { view, profile } = this, inlined = !view.inlined;
		/** @type {(id: number) => boolean} */
		const isReal = id => id < 0 || profile.functions[id].kind !== "inlined";
		const [merged, chosen] = [view.merged, view.chosen].map(id => isReal(id) ? id : -1);
		this.go({ inlined, zoom: [], merged, chosen });
		const { tree } = this.graph;
		/** @type {(frame: Frame, id: number) => Frame[]} */
		const callsFrom = (frame, id) =>
			tree.childrenOf(frame).flatMap(child => child.id === id ? [child] : isReal(child.id) ? [] : callsFrom(child, id));
		const [widest] = view.zoom.filter(isReal)
			.reduce((frames, id) => frames.flatMap(frame => callsFrom(frame, id)), [tree.root]).sort((a, b) => b.width - a.width);
		this.go({ zoom: tree.pathOf(widest || tree.root) }, true);
	}

	/**
	 * @param {Frame | null} frame
	 * @param {Point} [pointer] Absent when a key led there.
	 */
	point(frame, pointer) {
		const { graph } = this, isShown = frame === graph.cursor && !part("#tooltip").hidden;
		this.pointedByKey = !pointer;
		if (frame)
			showTooltip(isShown ? null : describeFrame(graph, frame), pointer || graph.reveal(frame));
		else
			part("#tooltip").hidden = true;
		graph.canvas.style.cursor = frame ? "pointer" : "";
		if (frame !== graph.cursor)
			graph.paintSoon();
		graph.cursor = frame;
	}

	/** @param {number} step */
	goToMatch(step) {
		const { graph } = this, frames = graph.matchingFrames();
		const at = frames.findIndex(frame => frame === graph.cursor), hidden = frames.length ? null : graph.hiddenMatch();
		this.zoom(hidden);
		if (frames.length || hidden)
			this.point(hidden || frames[at < 0 ? 0 : (at + step + frames.length) % frames.length]);
	}

	/** @param {boolean} isDark */
	setTheme(isDark) {
		const { graph, timeline } = this;
		document.documentElement.dataset.theme = isDark ? "dark" : "light";
		graph.palette = new Palette(isDark);
		graph.paint();
		part("#legend").replaceChildren(...legendOf(graph));
		if (timeline) {
			timeline.palette = graph.palette;
			timeline.paint();
			timeline.showLegend();
		}
	}
}
