// The timeline as a column for each second, which runs from top to bottom. What recurs lines up.
/* global RUNNING, AXIS_HEIGHT, element, listOf, formatCost, roundStep, formatTime, paintAxis, paintLoss */
/* exported HeatMap */
"use strict";

const CELLS_IN_A_COLUMN = 50;
const HEAT_MAP_HEIGHT = 150;
const SCALE_WIDTH = 56;
const LEAST_COLUMN_WIDTH = 1.5;
/** A shorter window gets columns of less than a second. */
const LEAST_COLUMNS = 4;

class HeatMap {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		this.timeline = timeline;
		this.plot = { left: SCALE_WIDTH, width: 1 };
		this.span = { from: 0, to: 1 };
		this.columnTime = this.cellTime = 1;
		this.cells = new Float32Array(0);
	}

	/** @returns {number} The height that it needs. */
	layOut() {
		const { span, extent, activity, profile, view } = this.timeline;
		const width = Math.max(1, extent.clientWidth - SCALE_WIDTH), length = span.to - span.from;
		const usual = Math.min(1e9, 10 ** Math.floor(Math.log10(length / LEAST_COLUMNS)));
		const column = this.columnTime = roundStep(Math.max(usual, LEAST_COLUMN_WIDTH * length / width, 1000));
		this.cellTime = column / CELLS_IN_A_COLUMN;
		this.plot = { left: SCALE_WIDTH, width };
		this.span = { from: Math.floor(span.from / column) * column, to: Math.ceil(span.to / column) * column };
		const bins = activity.bins(profile.tracksOf(view.subject), this.span, (this.span.to - this.span.from) / this.cellTime);
		this.cells = activity.isOfWaits ?
			bins[RUNNING].map((_, cell) => bins.slice(RUNNING + 1).reduce((sum, state) => sum + state[cell], 0)) : bins[RUNNING];
		return AXIS_HEIGHT + HEAT_MAP_HEIGHT;
	}

	/** @returns {{rows: number, cellWidth: number, cellHeight: number}} */
	grid() {
		const rows = this.columnTime / this.cellTime;
		return {
			rows,
			cellWidth: this.plot.width * rows / this.cells.length,
			cellHeight: (this.timeline.scroller.clientHeight - AXIS_HEIGHT) / rows,
		};
	}

	/**
	 * @param {Point} point
	 * @returns {Span}
	 */
	cellAt({ x, y }) {
		const { rows, cellWidth, cellHeight } = this.grid();
		const column = Math.max(0, Math.min(this.cells.length / rows - 1, Math.floor((x - SCALE_WIDTH) / cellWidth)));
		const row = Math.max(0, Math.min(rows - 1, Math.floor((y - AXIS_HEIGHT) / cellHeight)));
		const from = this.span.from + (column * rows + row) * this.cellTime;
		return { from, to: from + this.cellTime };
	}

	/**
	 * @param {Point} start
	 * @param {Point} end
	 * @returns {Span}
	 */
	rangeBetween(start, end) {
		const a = this.cellAt(start), b = this.cellAt(end);
		return { from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) };
	}

	reveal() {}

	/**
	 * @param {number} height
	 * @param {Span | null} range
	 */
	paint(height, range) {
		const { timeline, cells, cellTime, span } = this, { context, palette } = timeline;
		const { rows, cellWidth, cellHeight } = this.grid(), most = cells.reduce((a, b) => Math.max(a, b), 0);
		/** @type {(cell: number) => number[]} */
		const boxOf = cell => {
			const column = Math.floor(cell / rows), row = cell % rows;
			const x = Math.round(column * cellWidth), y = Math.round(row * cellHeight);
			return [SCALE_WIDTH + x, AXIS_HEIGHT + y, Math.round((column + 1) * cellWidth) - x - (cellWidth > 6 ? 1 : 0),
				Math.round((row + 1) * cellHeight) - y];
		};
		const colours = Array.from({ length: 33 }, (_, level) => palette.ofHeat(level / 32));
		cells.forEach((value, cell) => {
			const from = span.from + cell * cellTime, [x, y, width, size] = boxOf(cell);
			if (!value)
				return;
			context.globalAlpha = !range || (from < range.to && from + cellTime > range.from) ? 1 : 0.3;
			context.fillStyle = colours[Math.round(32 * value / most)];
			context.fillRect(x, y, width, size);
		});
		context.globalAlpha = 1;
		paintAxis(timeline, span, this.plot, this.columnTime);
		context.fillText("+0", 0, AXIS_HEIGHT + 6);
		context.fillText(`+${formatCost(this.columnTime / 2, "time")}`, 0, (height + AXIS_HEIGHT) / 2 + 6);
		for (const { time } of timeline.lossesIn(span)) {
			const [x, y, width] = boxOf(Math.floor((time - span.from) / cellTime));
			paintLoss(timeline, x + width / 2, y + 1);
		}
	}

	/**
	 * @param {Point} point
	 * @returns {HTMLElement[] | null}
	 */
	describe(point) {
		const { activity } = this.timeline, cell = this.cellAt(point);
		const value = this.cells[(cell.from - this.span.from) / this.cellTime];
		if (point.x < SCALE_WIDTH || point.y < AXIS_HEIGHT)
			return null;
		const name = `${formatTime(cell.from, this.cellTime)} to ${formatTime(cell.to, this.cellTime)}`;
		return [element("div", "name", name), listOf([
			activity.isOfWaits || activity.unit === "time" ?
				[`Threads ${activity.isOfWaits ? "waiting" : "running"}`, value.toFixed(2)] :
				["Count", `about ${formatCost(Math.round(value * this.cellTime / activity.timePerUnit), activity.unit)}`],
			...this.timeline.describeLosses(cell)])];
	}

	/**
	 * @param {Point} point
	 * @returns {Partial<View>}
	 */
	click(point) {
		return { range: point.x < SCALE_WIDTH || point.y < AXIS_HEIGHT ? null : this.cellAt(point) };
	}
}
