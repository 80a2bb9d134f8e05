// A canvas that is sharp at any pixel ratio, and labels that fit on it.
/* exported Surface */
"use strict";

class Surface {
	/** @param {HTMLElement} scroller It holds a tall element, in which the canvas sticks to the top. */
	constructor(scroller) {
		this.scroller = scroller;
		this.canvas = /** @type {HTMLCanvasElement} */ (scroller.querySelector("canvas"));
		this.extent = /** @type {HTMLElement} */ (this.canvas.parentElement);
		this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
		this.fontFamily = getComputedStyle(scroller).fontFamily;
		/** @type {Map<string, number>} */
		this.characterWidths = new Map();
	}

	/** @returns {{width: number, height: number}} */
	clear() {
		const { canvas, context } = this;
		const width = this.extent.clientWidth, height = this.scroller.clientHeight, ratio = devicePixelRatio;
		canvas.style.width = `${width}px`;
		canvas.style.height = `${height}px`;
		if (canvas.width !== Math.round(width * ratio) || canvas.height !== Math.round(height * ratio)) {
			canvas.width = Math.round(width * ratio);
			canvas.height = Math.round(height * ratio);
		}
		context.setTransform(ratio, 0, 0, ratio, 0, 0);
		context.clearRect(0, 0, width, height);
		context.textBaseline = "middle";
		context.globalAlpha = 1;
		return { width, height };
	}

	/** @param {string} style Such as "italic 12px". */
	setFont(style) {
		const font = `${style} ${this.fontFamily}`;
		if (this.context.font !== font)
			this.context.font = font;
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
}
