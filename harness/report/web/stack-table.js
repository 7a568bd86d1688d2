/* Stacks and samples as report/page_stacks.c encodes them, and sums over them. Everything is in
 * typed arrays, so that a million nodes cost no objects. */
import { fromBase64 } from "./dom.js";

/**
 * A figure for each node of a StackTable, or for each method.
 * @typedef {{self: Float64Array, total: Float64Array}} Weights
 */

/** Returns a function that gives the next number of a run of varints. @param {string} base64 */
function varintReader(base64) {
    const bytes = fromBase64(base64);
    let at = 0;
    return () => {
        let value = 0;
        // Multiplied, since shifts stop at 32 bits and weights do not.
        for (let scale = 1; ; scale *= 128) {
            const byte = bytes[at++];
            value += (byte & 127) * scale;
            if (!(byte & 128)) return value;
        }
    };
}

/**
 * A prefix tree of stacks, which any number of graphs can share. A stack is the number of its last
 * node. Node 0 is the empty stack, and a parent has a lower number than its children. A method is
 * the number of a name; method 0 stands for the root.
 */
export class StackTable {
    /** @param {{names: string[], size: number, nodes: string}} encoded */
    constructor({ names, size, nodes }) {
        this.names = ["all", ...names];
        this.size = size;
        this.parent = new Uint32Array(size);
        this.method = new Uint32Array(size);
        this.kind = new Uint8Array(size);
        this.firstChild = new Uint32Array(size);
        this.nextSibling = new Uint32Array(size);

        const next = varintReader(nodes);
        let methods = 0;
        for (let node = 1; node < size; node++) {
            const code = next();
            const parent = node - 1 - (code & 16 ? next() : 0);
            this.parent[node] = parent;
            this.method[node] = Math.floor(code / 32) || ++methods;
            this.kind[node] = code & 15;
            this.nextSibling[node] = this.firstChild[parent];
            this.firstChild[parent] = node;
        }
    }

    /** @param {Float64Array} self @returns {Weights} */
    accumulate(self) {
        const total = self.slice();
        for (let node = this.size - 1; node > 0; node--) total[this.parent[node]] += total[node];
        return { self, total };
    }

    /** 1 for each stack that passes through a marked method. @param {Uint8Array} methods */
    stacksThrough(methods) {
        const through = new Uint8Array(this.size);
        for (let node = 1; node < this.size; node++)
            through[node] = through[this.parent[node]] | methods[this.method[node]];
        return through;
    }

    /** For each stack, its first node if that names a thread, else 0. */
    threads() {
        const threads = new Uint32Array(this.size);
        for (let node = 1; node < this.size; node++) {
            if (this.parent[node]) threads[node] = threads[this.parent[node]];
            else if (/^\[.*tid=/.test(this.names[this.method[node]])) threads[node] = node;
        }
        return threads;
    }

    /** The nodes of a method that are not called from itself. @param {number} method */
    outermostCalls(method) {
        const methods = new Uint8Array(this.names.length);
        methods[method] = 1;
        const through = this.stacksThrough(methods);
        const calls = [];
        for (let node = 1; node < this.size; node++)
            if (through[node] && !through[this.parent[node]]) calls.push(node);
        return calls;
    }

    /**
     * Sums by method. A recursive method counts once in a stack.
     * @param {Weights} weights
     * @returns {Weights & {kind: Uint8Array}}
     */
    byMethod(weights) {
        const count = this.names.length;
        const [self, total] = [new Float64Array(count), new Float64Array(count)];
        const [kind, heaviest] = [new Uint8Array(count), new Float64Array(count)];
        const onStack = new Uint32Array(count);
        for (let node = this.firstChild[0]; node;) {
            const method = this.method[node];
            const weight = weights.total[node];
            self[method] += weights.self[node];
            if (onStack[method]++ === 0) total[method] += weight;
            if (weight > heaviest[method]) {
                heaviest[method] = weight;
                kind[method] = this.kind[node];
            }
            let next = weight > 0 ? this.firstChild[node] : 0;
            for (; !next && node; node = this.parent[node]) {
                onStack[this.method[node]]--;
                next = this.nextSibling[node];
            }
            node = next;
        }
        return { self, total, kind };
    }
}

/** Weighted stacks, in order of time if they have times. */
export class Samples {
    /**
     * @param {StackTable} table
     * @param {{size: number, tickMs: number, rows: string}} encoded `tickMs` is 0 without times
     */
    constructor(table, { size, tickMs, rows }) {
        this.table = table;
        this.size = size;
        this.tickMs = tickMs;
        this.stack = new Uint32Array(size);
        this.weight = new Float64Array(size);
        /** Milliseconds from the origin that the writer chose. */
        this.timeMs = new Float64Array(size);

        const next = varintReader(rows);
        for (let i = 0, tick = 0, stack = 0; i < size; i++) {
            const ticks = tickMs ? next() : 0;
            tick += ticks;
            stack = (ticks ? 0 : stack) + next();
            this.timeMs[i] = tick * tickMs;
            this.stack[i] = stack;
            this.weight[i] = next();
        }
    }

    /**
     * Adds the weights from a time up to, and without, another to their stacks. Returns their sum.
     * @param {Float64Array} self @param {number} factor multiplies what is added, not the sum
     */
    addTo(self, factor, fromMs = -Infinity, toMs = Infinity) {
        const { size, stack, weight, timeMs } = this;
        let sum = 0;
        for (let i = 0; i < size && timeMs[i] < toMs; i++) {
            if (timeMs[i] < fromMs) continue;
            self[stack[i]] += weight[i] * factor;
            sum += weight[i];
        }
        return sum;
    }
}

/**
 * The weights of a flame graph: the samples of one or more sets over the same table, from a time
 * up to, and without, another.
 * @param {Samples[]} sets
 */
export function weighSamples(sets, fromMs = -Infinity, toMs = Infinity) {
    const { table } = sets[0];
    const self = new Float64Array(table.size);
    for (const samples of sets) samples.addTo(self, 1, fromMs, toMs);
    return table.accumulate(self);
}
