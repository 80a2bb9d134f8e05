// Lays a tree out and paints it. The canvas is as tall as the window, however deep the stacks are.
/* exported Graph */
"use strict";

const ROW_HEIGHT = 20;
const NARROWEST_FRAME = 1.5;
const NARROWEST_LABEL = 26;
const ZOOM_MILLISECONDS = 160;
/** A change below this part of the cost in view is never given the full colour. */
const LEAST_CHANGE_SCALE = 0.1;

/**
 * Without a frame, a box stands for neighbours that are each too narrow to see.
 * @typedef {{frame: Frame | null, x: number, width: number, isMatch: boolean}} Box
 */

class Graph {
	/**
	 * @param {HTMLElement} scroller
	 * @param {Tree} tree
	 * @param {Palette} palette
	 */
	constructor(scroller, tree, palette) {
		this.scroller = scroller;
		this.canvas = /** @type {HTMLCanvasElement} */ (scroller.querySelector("canvas"));
		this.extent = /** @type {HTMLElement} */ (this.canvas.parentElement);
		this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
		this.fontFamily = getComputedStyle(scroller).fontFamily;
		this.palette = palette;
		this.tree = tree;
		this.zoomed = tree.root;
		this.view = { left: 0, width: tree.root.width };
		/** @type {Frame | null} Under the pointer, or where the keys have led. */
		this.cursor = null;
		/** @type {Uint8Array | null} By function. */
		this.matches = null;
		/** @type {Box[][]} */
		this.rows = [];
		this.changeScale = 0;
		this.animation = 0;
		this.isPaintDue = false;
		/** @type {Map<string, number>} */
		this.characterWidths = new Map();
	}

	/** @param {Tree} tree */
	show(tree) {
		this.tree = tree;
		this.cursor = null;
		this.scroller.scrollTop = 0;
		this.zoom(tree.root, false);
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
	}

	/**
	 * @param {{left: number, width: number}} view
	 * @returns {Box[][]} By depth, and from left to right.
	 */
	boxesIn(view) {
		const pixels = this.extent.clientWidth, scale = pixels / view.width;
		const rows = [];
		let groups = view.width ? [[this.tree.root]] : [];
		while (groups.length) {
			/** @type {Box[]} */
			const row = [];
			const below = [];
			for (const frame of groups.flat()) {
				const x = Math.max(0, (frame.left - view.left) * scale);
				const right = Math.min(pixels, (frame.left + frame.width - view.left) * scale);
				const isMatch = Boolean(this.matches && this.matches[frame.id]);
				const last = row[row.length - 1];
				if (right - x < 1e-6)
					continue;
				if (right - x >= NARROWEST_FRAME) {
					row.push({ frame, x, width: right - x, isMatch });
					below.push(this.tree.childrenOf(frame));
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
			groups = below;
		}
		return rows;
	}

	layOut() {
		this.rows = this.boxesIn(this.view);
		this.extent.style.height = `${this.rows.length * ROW_HEIGHT}px`;
		this.paint();
	}

	paintSoon() {
		if (!this.isPaintDue)
			requestAnimationFrame(() => this.paint());
		this.isPaintDue = true;
	}

	paint() {
		const { canvas, context, scroller } = this;
		const width = this.extent.clientWidth, height = scroller.clientHeight, ratio = devicePixelRatio;
		this.isPaintDue = false;
		canvas.style.width = `${width}px`;
		canvas.style.height = `${height}px`;
		if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
			canvas.width = Math.round(width * ratio);
			canvas.height = Math.round(height * ratio);
		}
		context.setTransform(ratio, 0, 0, ratio, 0, 0);
		context.clearRect(0, 0, width, height);
		context.textBaseline = "middle";
		for (let depth = Math.floor(Math.max(0, scroller.scrollTop) / ROW_HEIGHT); depth < this.rows.length; depth++) {
			const y = depth * ROW_HEIGHT - Math.round(scroller.scrollTop);
			if (y > height)
				break;
			for (const box of this.rows[depth])
				this.paintBox(box, y, depth < this.zoomed.depth);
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
		if (frame && width >= NARROWEST_LABEL) {
			const font = `${func && func.kind === "inlined" ? "italic " : ""}12px ${this.fontFamily}`;
			if (context.font !== font)
				context.font = font;
			context.fillStyle = palette.text;
			context.fillText(this.fit(func ? func.label : "all", width - 8), x + 4, y + ROW_HEIGHT / 2);
		}
		if (frame && frame === this.cursor) {
			context.strokeStyle = palette.text;
			context.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
		}
	}

	/**
	 * A name that is too long loses its namespaces or V8's prefix first, and then its end.
	 * @param {string} label
	 * @param {number} room
	 * @returns {string}
	 */
	fit(label, room) {
		while (this.fittingLength(label, room) < label.length) {
			const scope = /^(\w+(<>)?::|JS:[~^+*]? ?)(?=.)/.exec(label);
			if (!scope) {
				const start = label.slice(0, this.fittingLength(label, room - this.widthOf("…")));
				return start.length > 1 ? start + "…" : "";
			}
			label = label.slice(scope[0].length);
		}
		return label;
	}

	/**
	 * @param {string} text
	 * @param {number} room
	 * @returns {number}
	 */
	fittingLength(text, room) {
		let length = 0;
		for (const character of text) {
			room -= this.widthOf(character);
			if (room < 0)
				break;
			length += character.length;
		}
		return length;
	}

	/**
	 * @param {string} character
	 * @returns {number}
	 */
	widthOf(character) {
		let width = this.characterWidths.get(character);
		if (width === undefined)
			this.characterWidths.set(character, width = this.context.measureText(character).width);
		return width;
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
