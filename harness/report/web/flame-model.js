/* What a flame graph knows of its data apart from any view: sums, the search, and colours. */
import {
    CHANGE_COLORS,
    FRAME_KINDS,
    OBJECT_KIND,
    changeColor,
    libraryColor,
    libraryOf,
    shadeByPackage,
    themeInks,
} from "./flame-colors.js";
/** @import { Box, CallTree } from "./call-tree.js" */
/** @import { Look } from "./flame-paint.js" */
/** @import { StackTable, Weights } from "./stack-table.js" */
/** @import { Measure } from "./units.js" */

/**
 * @typedef {object} FlameData
 * @property {StackTable} table
 * @property {Weights} weights
 * @property {Measure} measure
 * @property {Weights} [baseline] on the same scale; frames are then coloured by their change
 * @property {Weights} [changed] what is set against the baseline, if that is not `weights`
 * @property {Int8Array} [evidence] by method, the sign of a change that may have a colour, or 0
 *
 * @typedef {object} Search
 * @property {Uint8Array} methods 1 for each method that matches
 * @property {number} count of those that have samples
 * @property {Uint8Array} stacks 1 for each stack through one
 * @property {Weights} weights of those stacks
 * @property {boolean} isLiteral the text is no regular expression, and was looked for as it is
 */

/** Case counts only if the text has a capital. @param {string} text */
function compileSearch(text) {
    const flags = /[A-Z]/.test(text.replace(/\\./g, "")) ? "" : "i";
    try {
        return { pattern: new RegExp(text, flags), isLiteral: false };
    } catch {
        return { pattern: new RegExp(text.replace(/\W/g, "\\$&"), flags), isLiteral: true };
    }
}

export class FlameModel {
    /** @type {Search | null} */
    search = null;
    #searchText = "";
    #byLibrary = false;
    /** @type {ReturnType<StackTable["byMethod"]> | undefined} */
    #methods;
    /** @type {Float64Array | undefined} */
    #selfChanges;
    /** @type {Map<number, string>} */
    #colors = new Map();
    /** @type {WeakMap<Box, Look>} */
    #looks = new WeakMap();

    /** @param {FlameData} data */
    constructor({ table, weights, measure, baseline, changed, evidence }) {
        this.table = table;
        this.weights = weights;
        this.measure = measure;
        this.baseline = baseline;
        this.changed = changed ?? weights;
        this.evidence = evidence;
        this.total = weights.total[0];
    }

    get methods() {
        return (this.#methods ??= this.table.byMethod(this.weights));
    }

    /** Of each method, against the baseline. */
    selfChanges() {
        if (!this.#selfChanges) {
            const before = this.table.byMethod(this.baseline ?? this.weights).self;
            this.#selfChanges = this.table
                .byMethod(this.changed)
                .self.map((after, method) => after - before[method]);
        }
        return this.#selfChanges;
    }

    /** The methods that have, or had, samples and match the search. */
    listedMethods() {
        const { total } = this.methods;
        const changes = this.baseline && this.selfChanges();
        const listed = [];
        for (let method = 1; method < total.length; method++)
            if ((total[method] || changes?.[method]) && (this.search?.methods[method] ?? true))
                listed.push(method);
        return listed;
    }

    hottestMethod() {
        const { self } = this.methods;
        return this.listedMethods().reduce((a, b) => (!a || self[b] > self[a] ? b : a), 0);
    }

    /** @param {string} text */
    setSearch(text) {
        if (text === this.#searchText) return;
        this.#searchText = text;
        this.search = text ? this.#find(text) : null;
        this.forgetLooks();
    }

    /** @param {string} text @returns {Search} */
    #find(text) {
        const { pattern, isLiteral } = compileSearch(text);
        const { names } = this.table;
        const methods = new Uint8Array(names.length);
        let count = 0;
        for (let method = 1; method < names.length; method++) {
            methods[method] = Number(pattern.test(names[method]));
            if (methods[method] && this.methods.total[method] > 0) count++;
        }
        const stacks = this.table.stacksThrough(methods);
        const self = this.weights.self.slice();
        for (let node = 0; node < self.length; node++) self[node] *= stacks[node];
        return { methods, count, stacks, weights: this.table.accumulate(self), isLiteral };
    }

    /** @param {boolean} byLibrary */
    setColoring(byLibrary) {
        if (byLibrary === this.#byLibrary) return;
        this.#byLibrary = byLibrary;
        this.#colors.clear();
        this.forgetLooks();
    }

    forgetLooks() {
        this.#looks = new WeakMap();
    }

    /** @param {number} kind */
    kindLabel(kind) {
        return FRAME_KINDS[kind].label;
    }

    /** @param {number} method @param {number} kind */
    colorOf(method, kind) {
        let color = this.#colors.get(method * 16 + kind);
        if (!color) {
            const name = this.table.names[method];
            const base =
                this.#byLibrary && kind !== OBJECT_KIND
                    ? libraryColor(libraryOf(name))
                    : FRAME_KINDS[kind].color;
            this.#colors.set(method * 16 + kind, (color = shadeByPackage(base, name)));
        }
        return color;
    }

    /** Over all its calls. @param {number} method */
    methodColor(method) {
        const { self, kind } = this.methods;
        if (!this.baseline) return this.colorOf(method, kind[method]);
        return this.#changeColor(method, self[method] - this.selfChanges()[method], self[method]);
    }

    /** @param {number} method @param {number} before @param {number} after */
    #changeColor(method, before, after) {
        if (!this.evidence) return changeColor(before, after);
        const sign = this.evidence[method];
        if (!sign || sign !== Math.sign(after - before)) return CHANGE_COLORS.same;
        // A change that is shown to be real has to be seen, however small it is.
        return changeColor(
            before,
            sign > 0 ? Math.max(after, before * 1.3) : Math.min(after, before / 1.3),
        );
    }

    /** @param {CallTree} tree @param {Box} box @returns {Look} */
    lookOf(tree, box) {
        if (!this.search && !this.baseline) return { fill: this.colorOf(box.method, box.kind) };
        let look = this.#looks.get(box);
        if (!look) this.#looks.set(box, (look = this.#weighedLook(tree, box)));
        return look;
    }

    /** Stacks through a match keep their colour, which leads to matches too narrow to see. @param {CallTree} tree @param {Box} box */
    #weighedLook(tree, box) {
        const inks = themeInks();
        if (this.search?.methods[box.method]) return { fill: inks.match, ink: inks.onMatch };
        if (this.search && !tree.weigh(box, this.search.weights))
            return { fill: inks.muted, ink: inks.onMuted };
        if (!this.baseline) return { fill: this.colorOf(box.method, box.kind) };
        const [before, after] = [this.baseline, this.changed].map((side) => tree.weigh(box, side));
        return { fill: this.#changeColor(box.method, before, after) };
    }

    /** The colours in use. @returns {{label: string, color: string}[]} */
    legend() {
        if (this.baseline)
            return Object.entries(CHANGE_COLORS).map(([label, color]) => ({
                label: this.evidence && label === "same" ? "no change shown" : label,
                color,
            }));
        const used = new Uint8Array(FRAME_KINDS.length);
        for (let node = 1; node < this.table.size; node++)
            if (this.weights.total[node]) used[this.table.kind[node]] = 1;
        if (!this.#byLibrary) return FRAME_KINDS.filter((_, kind) => used[kind]);
        return this.#libraryLegend().concat(used[OBJECT_KIND] ? FRAME_KINDS[OBJECT_KIND] : []);
    }

    #libraryLegend() {
        /** @type {Map<string, number>} */
        const heaviest = new Map();
        const { total, kind } = this.methods;
        total.forEach((weight, method) => {
            if (weight < this.total / 200 || kind[method] === OBJECT_KIND) return;
            const library = libraryOf(this.table.names[method]);
            heaviest.set(library, Math.max(weight, heaviest.get(library) ?? 0));
        });
        const libraries = [...heaviest].sort((a, b) => b[1] - a[1]).slice(0, 7);
        return libraries.map(([name]) => ({
            label: name || "No package",
            color: libraryColor(name),
        }));
    }
}
