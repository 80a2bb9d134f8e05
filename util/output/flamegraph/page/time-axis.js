// Round steps of time, and the ruler above the tracks and the heat map.
/* exported AXIS_HEIGHT, roundStep, formatTime, paintAxis, paintLoss */
"use strict";

const AXIS_HEIGHT = 18;
const LEAST_TICK_DISTANCE = 80;

/**
 * @param {number} least
 * @returns {number} 1, 2 or 5 times a power of ten.
 */
function roundStep(least) {
	const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
	return power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
}

/**
 * @param {number} time
 * @param {number} precision The least difference that must show.
 * @returns {string}
 */
function formatTime(time, precision) {
	return `${(time / 1e9).toFixed(Math.max(0, 9 - Math.floor(Math.log10(Math.max(1, precision)))))} s`;
}

/**
 * @param {Timeline} timeline
 * @param {Span} span
 * @param {{left: number, width: number}} plot
 * @param {number} leastStep
 */
function paintAxis({ context, palette }, { from, to }, { left, width }, leastStep) {
	const step = roundStep(Math.max(leastStep, LEAST_TICK_DISTANCE * (to - from) / width));
	context.fillStyle = palette.page;
	context.fillRect(0, 0, left + width, AXIS_HEIGHT);
	context.fillStyle = palette.faint;
	for (let time = Math.ceil(from / step) * step; time < to; time += step) {
		const x = Math.round(left + width * (time - from) / (to - from)), label = formatTime(time, step);
		context.fillRect(x, 4, 1, AXIS_HEIGHT - 5);
		if (x + 4 + context.measureText(label).width <= left + width)
			context.fillText(label, x + 4, AXIS_HEIGHT / 2);
	}
}

/**
 * A triangle that points down at the place.
 * @param {Timeline} timeline
 * @param {number} x
 * @param {number} y
 */
function paintLoss({ context, palette }, x, y) {
	context.fillStyle = palette.loss;
	context.beginPath();
	context.moveTo(x, y);
	context.lineTo(x - 5, y - 8);
	context.lineTo(x + 5, y - 8);
	context.fill();
}
