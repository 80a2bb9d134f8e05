// All stacks as one tree of calls. A call comes right before those below it, so they are one run, and
// so are the stacks that pass through it.
/* exported Calls */
"use strict";

/** @typedef {{func: Int32Array, file: Int32Array, line: Int32Array}} Places Files count from 1; 0 is none. */

class Calls {
	/**
	 * @param {Places} places
	 * @param {{parent: Int32Array, place: Int32Array, firstStack: Int32Array}} calls The parent of a root is -1.
	 * @param {{leafOf: Int32Array, selfOf: Int32Array}} stacks
	 */
	constructor(places, { parent, place, firstStack }, { leafOf, selfOf }) {
		const count = this.count = parent.length;
		this.places = places;
		this.parent = parent;
		this.place = place;
		this.firstStack = firstStack;
		/** By stack: its innermost call, and the one that has its Self cost. */
		this.leafOf = leafOf;
		this.selfOf = selfOf;
		this.func = new Int32Array(count);
		/** The call after the last one below it. */
		this.end = new Int32Array(count);
		for (let call = count - 1; call >= 0; call--) {
			this.func[call] = places.func[place[call]];
			this.end[call] = this.end[call] || call + 1;
			if (parent[call] >= 0 && !this.end[parent[call]])
				this.end[parent[call]] = this.end[call];
		}
		this.endStack = this.end.map(end => end < count ? firstStack[end] : leafOf.length);
	}

	/**
	 * @param {Columns} columns
	 * @returns {Calls}
	 */
	static read(columns) {
		const places = { func: columns.ids(), file: columns.ids(), line: columns.ids() };
		const dropped = columns.ids(), added = columns.ids(), pastSelf = columns.ids(), place = columns.ids();
		const parent = new Int32Array(place.length), firstStack = new Int32Array(place.length);
		const leafOf = new Int32Array(added.length), selfOf = new Int32Array(added.length);
		/** @type {(call: number, steps: number) => number} */
		const above = (call, steps) => {
			while (steps--)
				call = parent[call];
			return call;
		};
		for (let stack = 0, call = -1, count = 0; stack < added.length; stack++) {
			call = above(call, dropped[stack]);
			for (let i = 0; i < added[stack]; i++) {
				parent[count] = call;
				firstStack[count] = stack;
				call = count++;
			}
			leafOf[stack] = call;
			selfOf[stack] = above(call, pastSelf[stack]);
		}
		return new Calls(places, { parent, place, firstStack }, { leafOf, selfOf });
	}

	/**
	 * @param {(id: number) => boolean} isLeftOut Of a function. A call with a Self cost stays anyway.
	 * @returns {Calls}
	 */
	without(isLeftOut) {
		const hasSelf = new Uint8Array(this.count), newId = new Int32Array(this.count);
		/** @type {number[]} */
		const keptIds = [];
		for (const call of this.selfOf)
			hasSelf[call] = 1;
		for (let call = 0; call < this.count; call++) {
			const isKept = hasSelf[call] || !isLeftOut(this.func[call]);
			newId[call] = isKept ? keptIds.push(call) - 1 : this.parent[call] < 0 ? -1 : newId[this.parent[call]];
		}
		const kept = Int32Array.from(keptIds);
		const calls = new Calls(this.places, {
			parent: kept.map(call => this.parent[call] < 0 ? -1 : newId[this.parent[call]]),
			place: kept.map(call => this.place[call]),
			firstStack: kept.map(call => this.firstStack[call]),
		}, { leafOf: this.leafOf.map(call => newId[call]), selfOf: this.selfOf.map(call => newId[call]) });
		// A stack that ended in a call that is gone now lies between its caller's other callees.
		calls.endStack = kept.map(call => this.endStack[call]);
		return calls;
	}
}
