// The panel above the graph, in which a range of time is selected. It shows tracks or a heat map.
/* global Surface, Activity, TrackChart, HeatMap, STATE_KINDS, RUNNING */
/* global part, element, swatch, counted, formatCost, formatTime, showTooltip, stateName */
/* exported Timeline */
"use strict";

/** @typedef {{x: number, y: number}} Point */

const LEAST_DRAG = 3;

class Timeline extends Surface {
	/** @param {Page} page */
	constructor(page) {
		super(part("#tracks"));
		this.page = page;
		/** @type {Profile} */
		this.profile = page.profile;
		/** @type {Palette} */
		this.palette = page.graph.palette;
		/** @type {View} */
		this.view = page.view;
		this.span = { from: 0, to: this.profile.clock.length };
		this.activity = new Activity(this.profile, this.view.event);
		/** @type {TrackChart} */
		this.tracks = new TrackChart(this);
		/** @type {HeatMap} */
		this.heatMap = new HeatMap(this);
		/** @type {{start: Point, range: Span | null} | null} */
		this.drag = null;
		this.laidOutWidth = 0;
		part("#timeline").hidden = false;
		this.listen();
	}

	/** @returns {TrackChart | HeatMap} */
	get chart() {
		return this.view.heat ? this.heatMap : this.tracks;
	}

	listen() {
		const { canvas } = this;
		/** @type {(event: MouseEvent) => Point} */
		const pointOf = ({ clientX, clientY }) => {
			const { left, top } = canvas.getBoundingClientRect();
			return { x: clientX - left, y: clientY - top };
		};
		canvas.addEventListener("pointerdown", event => {
			if (event.button)
				return;
			this.drag = { start: pointOf(event), range: null };
			canvas.setPointerCapture(event.pointerId);
		});
		canvas.addEventListener("pointermove", event => this.move(pointOf(event), { x: event.clientX, y: event.clientY }));
		canvas.addEventListener("pointerup", () => {
			const { drag } = this;
			this.drag = null;
			if (drag)
				this.page.go(drag.range ? { range: drag.range } : this.chart.click(drag.start));
		});
		for (const type of ["pointerleave", "pointercancel"]) {
			canvas.addEventListener(type, () => {
				this.drag = null;
				part("#tooltip").hidden = true;
				this.paint();
			});
		}
		this.scroller.addEventListener("scroll", () => this.paint());
		const resize = () => this.laidOutWidth === this.extent.clientWidth ? this.paint() : this.layOut();
		new ResizeObserver(() => requestAnimationFrame(resize)).observe(this.scroller);
	}

	/**
	 * @param {Point} point
	 * @param {Point} inWindow
	 */
	move(point, inWindow) {
		const { drag, chart } = this, content = !drag && chart.describe(point);
		this.canvas.style.cursor = point.x < chart.plot.left ? "pointer" : "crosshair";
		if (content)
			showTooltip(content, inWindow);
		else
			part("#tooltip").hidden = true;
		const offersRange = !this.profile.settings.events[this.view.event].isOfOneMoment;
		if (drag && offersRange && (drag.range || Math.hypot(point.x - drag.start.x, point.y - drag.start.y) >= LEAST_DRAG)) {
			drag.range = chart.rangeBetween(drag.start, point);
			this.paint();
		}
	}

	/**
	 * @param {View} view
	 * @param {(...fields: (keyof View)[]) => boolean} changed
	 */
	show(view, changed) {
		this.view = view;
		this.span = view.window || { from: 0, to: this.profile.clock.length };
		if (changed("event"))
			this.activity = new Activity(this.profile, view.event);
		if (changed("event", "heat"))
			this.showLegend();
		if (changed("event", "window", "heat") || (view.heat && changed("subject")))
			this.layOut();
		const subject = changed("moment") && view.moment ? view.moment.thread :
			changed("subject") && this.profile.subjects.get(view.subject);
		if (subject)
			this.chart.reveal(subject);
		this.paint();
	}

	layOut() {
		const height = this.chart.layOut();
		this.laidOutWidth = this.extent.clientWidth;
		this.scroller.classList.toggle("heat", this.view.heat);
		this.scroller.style.setProperty("--needed", `${height}px`);
		this.extent.style.height = this.view.heat ? "100%" : `${height}px`;
		this.paint();
	}

	paint() {
		const { height } = this.clear(), range = this.drag && this.drag.range || this.view.range;
		this.setFont("11px");
		this.chart.paint(height, range);
		this.caption(range);
	}

	/** @param {Span | null} range */
	caption(range) {
		const { profile } = this, length = range ? range.to - range.from : 0;
		const { name, isOfOneMoment } = profile.settings.events[this.view.event];
		const hint = isOfOneMoment ? `${name} is of one moment, so it has no ranges.` : "Drag to select a range.";
		const words = range ?
			`${formatTime(range.from, length / 100)} to ${formatTime(range.to, length / 100)} (${formatCost(length, "time")})` :
			`${formatCost(profile.clock.length, "time")}. ${hint}`;
		const option = range ? `--time ${this.page.address.textOf(range)}` : "";
		// Rewriting the same text would undo the user's selection of it.
		if (part("#time-option").textContent !== option)
			part("#time-option").textContent = option;
		const isEstimate = profile.clock.bundle ||
			profile.tracks.some(track => track.isSummed && track.event === this.view.event);
		part("#range").textContent = range && isEstimate ? `${words}, estimated` : words;
	}

	showLegend() {
		const { palette, profile } = this;
		const keys = this.view.heat ? [swatch("scale", `linear-gradient(to right, ${palette.ofHeat(0)}, ${palette.ofHeat(1)})`),
			element("span", "", this.activity.isOfWaits ? "waiting" : "running")] :
			STATE_KINDS.flatMap((kind, state) => state !== RUNNING && !profile.functions.some(func => func.kind === kind) ? [] :
				[swatch("", palette.ofState[kind] || palette.running), element("span", "", stateName(state))]);
		if (profile.clock.losses.length)
			keys.push(swatch("", palette.loss), element("span", "", "lost"));
		part("#states").replaceChildren(...keys);
	}

	/**
	 * @param {Span} span
	 * @returns {Clock["losses"]}
	 */
	lossesIn({ from, to }) {
		return this.profile.clock.losses.filter(({ time }) => time >= from && time < to);
	}

	/**
	 * @param {Span} span
	 * @returns {string[][]} For a tooltip.
	 */
	describeLosses(span) {
		const count = this.lossesIn(span).reduce((sum, loss) => sum + loss.count, 0);
		return count ? [["Lost", `${counted(count, "sample")}, just before`]] : [];
	}
}
