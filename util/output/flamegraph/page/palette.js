// The colours of frames. A function's hue comes with the profile, and is the same in the SVG.
/* exported Palette */
"use strict";

class Palette {
	/** @param {boolean} isDark */
	constructor(isDark) {
		this.isDark = isDark;
		this.text = isDark ? "#f4f4f6" : "#1c1d21";
		this.muted = isDark ? "#30333b" : "#e6e7ea";
		this.match = isDark ? "#8a45cf" : "#d7a9ff";
		this.accent = isDark ? "#c994fa" : "#8a35d6";
		this.page = isDark ? "#16171b" : "#fff";
		this.faint = isDark ? "#9da1ad" : "#62656e";
		this.loss = isDark ? "#ff6b5e" : "#d62c20";
		this.waitBar = isDark ? "#7d93f0" : "#4a5fd0";
		this.heap = isDark ? "#4fae86" : "#3d9970";
		this.running = isDark ? "#f09a42" : "#e8771a";
		/** @type {Record<string, string>} By the kind of the frame that ends a wait. */
		this.ofState = isDark ? { runnable: "#b8508f", blocked: "#2f3963", waiting: "#4a3566" } :
			{ runnable: "#e77fb9", blocked: "#cdd5f6", waiting: "#e0cdf4" };
	}

	/**
	 * @param {{kind: Kind, hue: number}} func
	 * @param {boolean} [isFaded]
	 * @returns {string}
	 */
	ofFunction({ kind, hue }, isFaded) {
		const isGrey = kind === "unknown" || kind === "command" || kind === "merged";
		const strength = isFaded ? 0.25 : kind === "inlined" ? 0.5 : 1;
		const saturation = isGrey ? 6 : hue < 60 ? 88 : 58;
		// Dark yellow looks like mud, so the warm hues move towards red.
		if (this.isDark)
			return `hsl(${hue < 60 ? 0.8 * hue : hue},${saturation * (0.25 + 0.45 * strength)}%,${17 + 21 * strength}%)`;
		return `hsl(${hue},${saturation}%,${(isGrey ? 100 : 97) - (isGrey ? 18 : 29) * strength}%)`;
	}

	/**
	 * @param {number} share From 0 to 1.
	 * @returns {string}
	 */
	ofHeat(share) {
		return this.isDark ? `hsl(${8 + 30 * share},${45 + 45 * share}%,${16 + 44 * share}%)` :
			`hsl(${40 - 30 * share},92%,${92 - 44 * share}%)`;
	}

	/**
	 * @param {number} change From -1 to 1.
	 * @returns {string} Red for more and blue for less, which most colour-blind people can tell apart.
	 */
	ofChange(change) {
		const [from, more, less] = this.isDark ? [[52, 55, 63], [196, 52, 42], [36, 104, 200]] :
			[[228, 229, 233], [248, 106, 92], [92, 158, 244]];
		const to = change > 0 ? more : less, strength = Math.min(1, Math.abs(change)) ** 0.75;
		return `rgb(${from.map((value, i) => Math.round(value + (to[i] - value) * strength))})`;
	}
}
