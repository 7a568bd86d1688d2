/* The trees that a flame graph draws. A box's children are merged only when it is wide enough to
 * show them, so inverting a million nodes costs what is on the screen and little more. */
/** @import { StackTable, Weights } from "./stack-table.js" */

/** @type {number[]} */
const NO_NODES = [];

/** One frame of a graph: the calls of one method along one path. */
export class Box {
    /** @param {Box | null} parent @param {number} method @param {number} kind */
    constructor(parent, method, kind) {
        this.parent = parent;
        this.method = method;
        /** The kind of frame that has most of the weight. */
        this.kind = kind;
        /** @type {number[] | null} the weight of each kind, if there are several */
        this.kinds = null;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        // -0 makes V8 hold these as doubles from the start, rather than convert every box later.
        /** The weight to the left of this box. */
        this.left = -0;
        this.total = -0;
        /** @type {number[]} the nodes of the table whose weights this box sums */
        this.nodes = NO_NODES;
        /** @type {number[] | null} towards callers: for each of `nodes`, the next node to visit */
        this.callers = null;
        /** @type {Box[] | null} */
        this.children = null;
    }

    /** @param {number} node @param {number} kind @param {number} weight @param {number} [caller] */
    add(node, kind, weight, caller) {
        if (kind !== this.kind && !this.kinds) {
            this.kinds = new Array(16).fill(0);
            this.kinds[this.kind] = this.total;
        }
        if (this.kinds) {
            this.kinds[kind] += weight;
            if (this.kinds[kind] > this.kinds[this.kind]) this.kind = kind;
        }
        this.total += weight;
        // Most boxes have one node, and pushing to an empty array would reserve room for 17.
        if (this.nodes === NO_NODES) this.nodes = [node];
        else this.nodes.push(node);
        if (caller === undefined) return;
        if (this.callers) this.callers.push(caller);
        else this.callers = [caller];
    }

    /** The boxes from the root to this one. */
    path() {
        /** @type {Box[]} */
        const boxes = [this];
        for (let box = this.parent; box; box = box.parent) boxes.push(box);
        return boxes.reverse();
    }
}

/**
 * The index of the first of some siblings that ends after a position.
 * @param {Box[]} boxes @param {number} position
 */
export function firstEndingAfter(boxes, position) {
    let [low, high] = [0, boxes.length];
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (boxes[middle].left + boxes[middle].total > position) high = middle;
        else low = middle + 1;
    }
    return low;
}

export class CallTree {
    /**
     * @param {StackTable} table
     * @param {Weights} weights
     * @param {object} shape
     * @param {"callees" | "callers"} shape.towards
     * @param {number} shape.method the root. With 0, callees give the usual graph and callers the
     *     inverted one
     * @param {boolean} shape.heavyFirst siblings by weight rather than by name
     */
    constructor(table, weights, { towards, method, heavyFirst }) {
        this.table = table;
        /** @type {Weights} */
        this.weights = weights;
        this.towards = towards;
        this.heavyFirst = heavyFirst;
        /** @type {"self" | "total"} */
        this.summed = towards === "callers" && !method ? "self" : "total";
        /** For each method, 1 + its place among the children being merged. */
        this.places = new Uint32Array(table.names.length);

        const isInverted = this.summed === "self";
        /** Inverting leaves a thread at the root, as in jfrconv. */
        this.threads = isInverted ? table.threads() : null;

        const nodes = method ? table.outermostCalls(method) : [];
        if (!method)
            for (let node = 0; node < (isInverted ? table.size : 1); node++)
                if (this.#counts(node)) nodes.push(node);
        this.root = new Box(null, method, method && table.kind[nodes[0] ?? 0]);
        for (const node of nodes)
            if (this.#counts(node))
                this.root.add(node, method && table.kind[node], weights[this.summed][node]);
        if (towards === "callers")
            this.root.callers = this.root.nodes.map((node) => (method ? table.parent[node] : node));
    }

    /** @param {number} node */
    #counts(node) {
        return this.weights[this.summed][node] > 0;
    }

    /** What a box weighs by other weights over the same table. @param {Box} box @param {Weights} other */
    weigh(box, other) {
        const weights = other[this.summed];
        let sum = 0;
        for (const node of box.nodes) sum += weights[node];
        return sum;
    }

    /** @param {Box} box */
    childrenOf(box) {
        if (box.children) return box.children;
        const children = this.#merge(box);
        const { names } = this.table;
        /** @type {(a: Box, b: Box) => number} */
        const byName = (a, b) => (names[a.method] < names[b.method] ? -1 : 1);
        children.sort(this.heavyFirst ? (a, b) => b.total - a.total || byName(a, b) : byName);
        let left = box.left;
        for (const child of children) {
            child.left = left;
            left += child.total;
            this.places[child.method] = 0;
        }
        box.callers = null;
        box.children = children;
        return children;
    }

    /** @param {Box} box */
    #merge(box) {
        const { table, places, threads } = this;
        const weights = this.weights[this.summed];
        /** @type {Box[]} */
        const children = [];
        /** @type {(frame: number, node: number, caller?: number) => void} `frame` names the child */
        const add = (frame, node, caller) => {
            const method = table.method[frame];
            places[method] ||= children.push(new Box(box, method, table.kind[frame]));
            children[places[method] - 1].add(node, table.kind[frame], weights[node], caller);
        };
        if (box.callers) {
            box.callers.forEach((caller, i) => {
                const node = box.nodes[i];
                const thread = threads ? threads[node] : 0;
                if (thread && box.depth === 0) add(thread, node, caller);
                else if (caller !== thread) add(caller, node, table.parent[caller]);
            });
        } else {
            for (const node of box.nodes)
                for (let child = table.firstChild[node]; child; child = table.nextSibling[child])
                    if (this.#counts(child)) add(child, child);
        }
        return children;
    }

    /** The deepest box, down to a depth, over a position. @param {number} depth @param {number} position */
    boxAt(depth, position) {
        let box = this.root;
        while (box.depth < depth) {
            const children = this.childrenOf(box);
            const child = children[firstEndingAfter(children, position)];
            if (!child) break;
            box = child;
        }
        return box;
    }

    /** The box that is furthest along the path of another tree's box. @param {Box} other */
    counterpart(other) {
        let box = this.root;
        for (const { method } of other.path().slice(1)) {
            const child = this.childrenOf(box).find((candidate) => candidate.method === method);
            if (!child) break;
            box = child;
        }
        return box;
    }

    /**
     * The outermost boxes of marked methods, heaviest first.
     * @param {Uint8Array} methods
     * @param {Weights} matched the weights of the stacks through them
     * @param {number} limit
     */
    heaviestMatches(methods, matched, limit) {
        const found = [];
        // Ascending by matched weight. A box's bounds that of all below it, so the best comes first.
        const open = [{ box: this.root, bound: 0 }];
        for (let next; found.length < limit && (next = open.pop());) {
            if (next.box.depth > 0 && methods[next.box.method]) {
                found.push(next.box);
                continue;
            }
            for (const box of this.childrenOf(next.box)) {
                const bound = this.weigh(box, matched);
                if (bound > 0) open.push({ box, bound });
            }
            open.sort((a, b) => a.bound - b.bound);
        }
        return found;
    }
}
