// Lays a tree out and paints it. The canvas is as tall as the window, however deep the stacks are.
/* global Surface */
/* exported Graph */
"use strict";

const ROW_HEIGHT = 20;
const NARROWEST_FRAME = 1.5;
const NARROWEST_LABEL = 26;
const WAIT_BAR_HEIGHT = 3;
/** So many callers stay in sight above a deep frame that is zoomed into. */
const CALLERS_IN_SIGHT = 2;
const ZOOM_MILLISECONDS = 160;
/** A change below this part of the cost in view is never given the full colour. */
const LEAST_CHANGE_SCALE = 0.1;

/**
 * Without a frame, a box stands for neighbours that are each too narrow to see, and for all below them.
 * @typedef {{frame: Frame | null, x: number, width: number, isMatch: boolean}} Box
 */

class Graph extends Surface {
	/**
	 * @param {HTMLElement} scroller
	 * @param {Tree} tree
	 * @param {Palette} palette
	 */
	constructor(scroller, tree, palette) {
		super(scroller);
		this.palette = palette;
		this.tree = tree;
		this.zoomed = tree.root;
		this.view = { left: 0, width: tree.root.width };
		/** @type {Frame | null} Under the pointer, or where the keys have led. */
		this.cursor = null;
		/** @type {Uint8Array | null} By function. */
		this.matches = null;
		/** @type {(frame: Frame) => boolean} */
		this.holdsMatch = () => false;
		/** @type {Box[][]} */
		this.rows = [];
		this.changeScale = 0;
		this.animation = 0;
		this.isPaintDue = false;
		this.topRow = 0;
	}

	/**
	 * It takes a zoom or a new layout to show them.
	 * @param {Tree} tree
	 * @param {Uint8Array | null} matches
	 */
	take(tree, matches) {
		this.tree = tree;
		this.matches = matches;
		this.holdsMatch = matches ? tree.finderOf(matches) : () => false;
	}

	/**
	 * @param {Frame} frame
	 * @param {boolean} isSmooth
	 */
	zoom(frame, isSmooth) {
		const from = this.view, start = performance.now();
		const advance = () => {
			const time = isSmooth ? Math.min(1, (performance.now() - start) / ZOOM_MILLISECONDS) : 1;
			const rest = (1 - time) ** 3;
			this.view = {
				left: frame.left + (from.left - frame.left) * rest,
				width: frame.width + (from.width - frame.width) * rest,
			};
			this.layOut();
			if (time < 1)
				this.animation = requestAnimationFrame(advance);
		};
		cancelAnimationFrame(this.animation);
		this.zoomed = frame;
		this.topRow = frame.depth * ROW_HEIGHT > this.scroller.clientHeight / 3 ? Math.max(0, frame.depth - CALLERS_IN_SIGHT) : 0;
		const { before, after } = frame.cost;
		this.changeScale = LEAST_CHANGE_SCALE * Math.max(before, after);
		if (this.tree.slice.profile.isComparison) {
			for (const row of this.boxesIn(frame).slice(frame.depth)) {
				for (const { frame: seen } of row) {
					if (seen)
						this.changeScale = Math.max(this.changeScale, Math.abs(seen.cost.after - seen.cost.before));
				}
			}
		}
		advance();
		this.scroller.scrollTop = this.topRow * ROW_HEIGHT;
	}

	/**
	 * @param {{left: number, width: number}} view
	 * @returns {Box[][]} By depth, and from left to right.
	 */
	boxesIn(view) {
		const pixels = this.extent.clientWidth, scale = pixels / view.width;
		const rows = [];
		let frames = view.width ? [this.tree.root] : [];
		while (frames.length) {
			/** @type {Box[]} */
			const row = [];
			/** @type {Frame[]} */
			const below = [];
			for (const frame of frames) {
				const x = Math.max(0, (frame.left - view.left) * scale);
				const right = Math.min(pixels, (frame.left + frame.width - view.left) * scale);
				const last = row[row.length - 1], isWide = right - x >= NARROWEST_FRAME;
				if (right - x < 1e-6)
					continue;
				const isMatch = this.matches !== null && (isWide ? Boolean(this.matches[frame.id]) : this.holdsMatch(frame));
				if (isWide) {
					row.push({ frame, x, width: right - x, isMatch });
					this.tree.childrenOf(frame).forEach(child => below.push(child));
				} else if (last && !last.frame && x - last.x - last.width < 0.5 &&
					(last.isMatch === isMatch || last.width < 1)) {
					last.width = right - last.x;
					last.isMatch = last.isMatch || isMatch;
				} else {
					row.push({ frame: null, x, width: right - x, isMatch });
				}
			}
			if (row.length)
				rows.push(row);
			frames = below;
		}
		return rows;
	}

	layOut() {
		this.rows = this.boxesIn(this.view);
		this.extent.style.height =
			`${Math.max(this.rows.length * ROW_HEIGHT, this.topRow * ROW_HEIGHT + this.scroller.clientHeight)}px`;
		this.paintSoon();
	}

	paintSoon() {
		if (!this.isPaintDue)
			requestAnimationFrame(() => this.paint());
		this.isPaintDue = true;
	}

	paint() {
		const { context, scroller } = this, { height } = this.clear();
		this.isPaintDue = false;
		for (let depth = Math.floor(Math.max(0, scroller.scrollTop) / ROW_HEIGHT); depth < this.rows.length; depth++) {
			const y = depth * ROW_HEIGHT - Math.round(scroller.scrollTop);
			if (y > height)
				break;
			for (const box of this.rows[depth])
				this.paintBox(box, y, depth < this.zoomed.depth);
			// Over the neighbours, since a match among narrow frames may be a fraction of a pixel.
			context.fillStyle = this.palette.accent;
			for (const box of this.rows[depth].filter(each => each.isMatch && !each.frame))
				context.fillRect(Math.floor(box.x), y, Math.max(2, box.width), ROW_HEIGHT - 1);
		}
	}

	/**
	 * @param {Box} box
	 * @param {number} y
	 * @param {boolean} isAboveZoom
	 */
	paintBox({ frame, x: exactX, width: exactWidth, isMatch }, y, isAboveZoom) {
		const { context, palette } = this;
		const { functions, isComparison } = this.tree.slice.profile;
		const func = frame && functions[frame.id];
		const x = Math.round(exactX), height = ROW_HEIGHT - 1;
		const width = Math.max(1, Math.round(exactX + exactWidth) - x - (exactWidth > 3 ? 1 : 0));

		context.globalAlpha = isAboveZoom ? 0.55 : 1;
		if (isMatch)
			context.fillStyle = palette.match;
		else if (frame && isComparison)
			context.fillStyle = palette.ofChange((frame.cost.after - frame.cost.before) / this.changeScale);
		else
			context.fillStyle = func ? palette.ofFunction(func, this.matches !== null) : palette.muted;
		context.fillRect(x, y, width, height);
		if (isComparison && func && (func.kind === "kernel" || func.kind === "jit")) {
			context.fillStyle = palette.ofFunction(func);
			context.fillRect(x, y + height - 3, width, 3);
		}
		if (frame && frame.cost.waiting && !(func && palette.ofState[func.kind]))
			this.paintWaiting(frame.cost, x, isComparison ? y : y + height - WAIT_BAR_HEIGHT, width);
		if (frame && width >= NARROWEST_LABEL) {
			this.setFont(func && func.kind === "inlined" ? "italic 12px" : "12px");
			context.fillStyle = palette.text;
			context.fillText(this.fit(func ? func.label : "all", width - 8), x + 4, y + height / 2);
		}
		if (frame && frame === this.cursor) {
			context.strokeStyle = palette.text;
			context.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
		}
	}

	/**
	 * @param {FullCost} cost
	 * @param {number} x
	 * @param {number} y
	 * @param {number} width
	 */
	paintWaiting({ after, waiting, runnable }, x, y, width) {
		const { context, palette } = this;
		context.fillStyle = palette.waitBar;
		context.fillRect(x, y, width * waiting / after, WAIT_BAR_HEIGHT);
		context.fillStyle = palette.ofState.runnable;
		context.fillRect(x + width * (waiting - runnable) / after, y, width * runnable / after, WAIT_BAR_HEIGHT);
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {Frame | null}
	 */
	frameUnder(event) {
		const { left, top } = this.extent.getBoundingClientRect();
		const x = event.clientX - left, row = this.rows[Math.floor((event.clientY - top) / ROW_HEIGHT)];
		const box = row && row.find(each => each.frame && x >= each.x && x < each.x + each.width);
		return box ? box.frame : null;
	}

	/**
	 * @param {Frame} frame
	 * @param {number} step 1 for the right and -1 for the left.
	 * @returns {Frame | null}
	 */
	neighbourOf(frame, step) {
		const frames = (this.boxesIn(this.zoomed)[frame.depth] || []).map(box => box.frame).filter(Boolean);
		return frames[frames.indexOf(frame) + step] || null;
	}

	/** @returns {Frame[]} Those in view, the widest first. */
	matchingFrames() {
		return this.boxesIn(this.zoomed).flat().flatMap(box => box.frame && box.isMatch ? [box.frame] : [])
			.sort((a, b) => b.width - a.width);
	}

	/** @returns {Frame | null} A match that is too narrow to see, found by always taking the widest way to one. */
	hiddenMatch() {
		let frame = this.zoomed;
		while (frame && this.matches && !this.matches[frame.id])
			frame = this.tree.childrenOf(frame).filter(this.holdsMatch).sort((a, b) => b.width - a.width)[0];
		return frame && frame !== this.zoomed ? frame : null;
	}

	/** Scrolls to the row where matches are widest, unless some are in sight. */
	revealMatches() {
		const { scrollTop, clientHeight } = this.scroller;
		const widths = this.rows.map(row => row.reduce((sum, box) => sum + (box.isMatch ? box.width : 0), 0));
		const widest = widths.reduce((best, width, depth) => width > widths[best] ? depth : best, 0);
		const inSight = widths.slice(Math.ceil(scrollTop / ROW_HEIGHT), Math.floor((scrollTop + clientHeight) / ROW_HEIGHT));
		if (widths[widest] && !inSight.some(Boolean))
			this.scroller.scrollTop = widest * ROW_HEIGHT - clientHeight / 2;
	}

	/**
	 * Scrolls the frame into view.
	 * @param {Frame} frame
	 * @returns {{x: number, y: number}} Its left end in the window, once any zoom has settled.
	 */
	reveal(frame) {
		const { scroller, zoomed } = this;
		const y = frame.depth * ROW_HEIGHT;
		scroller.scrollTop = Math.min(y, Math.max(scroller.scrollTop, y + 2 * ROW_HEIGHT - scroller.clientHeight));
		const { left, top, width } = this.extent.getBoundingClientRect();
		return { x: left + width * Math.max(0, frame.left - zoomed.left) / zoomed.width, y: top + y + ROW_HEIGHT / 2 };
	}
}
