// Reads what encode.c wrote: names in JSON, a NUL, and columns of numbers, gzipped and in base64.
/* exported unpack */
"use strict";

/**
 * @typedef {object} Names
 * @property {[string, string, number, number][]} threads Its name, its process's, the pid and the tid.
 * @property {[string, string, string, Kind, number][]} functions The label is "" if it is the name.
 * @property {{name: string, isNewer?: boolean, text?: Record<number, string>}[]} files
 * @property {Clock} timeline
 */

/**
 * Times are nanoseconds since the origin.
 * @typedef {object} Clock
 * @property {number} originSeconds
 * @property {number} originRest
 * @property {number} length 0 if there is no timeline.
 * @property {number} bundle The most samples that were given one time, or 0 if all have their own.
 * @property {{name: string, tid: number, stack: string[]}[]} wakers Each has a name, or is a recorded thread.
 *	Its stack is the functions that it woke from, the innermost first.
 * @property {{time: number, count: number}[]} losses
 * @property {{time: number, highest: number, last: number}[]} heap The most bytes live at that time, and from then on.
 */

class Columns {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	/**
	 * @template {Int32Array | Float64Array} T
	 * @param {new (length: number) => T} Column
	 * @returns {T}
	 */
	read(Column) {
		const { bytes } = this, length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(this.at, true);
		const width = bytes[this.at + 4], column = new Column(length);
		this.at += 5;
		for (let plane = 0; plane < width; plane++, this.at += length) {
			const scale = 256 ** plane, start = this.at;
			for (let i = 0; i < length; i++)
				column[i] += bytes[start + i] * scale;
		}
		return column;
	}

	ids() {
		return this.read(Int32Array);
	}

	amounts() {
		return this.read(Float64Array);
	}
}

/**
 * @param {string} base64
 * @returns {Promise<{names: Names, columns: Columns}>}
 */
async function unpack(base64) {
	const text = atob(base64), packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++)
		packed[i] = text.charCodeAt(i);
	const inflater = new (/** @type {any} */ (window).DecompressionStream)("gzip");
	const plain = new Uint8Array(await new Response(new Blob([packed]).stream().pipeThrough(inflater)).arrayBuffer());
	const end = plain.indexOf(0);
	return {
		names: JSON.parse(new TextDecoder().decode(plain.subarray(0, end))),
		columns: new Columns(plain.subarray(end + 1)),
	};
}
