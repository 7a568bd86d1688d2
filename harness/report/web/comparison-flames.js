/* The differential flame graphs of a comparison. */
import { element } from "./dom.js";
import { FlameGraph } from "./flame-graph.js";
import { Choice, section } from "./run-parts.js";
import { Samples, weighSamples } from "./stack-table.js";
/** @import { StackTable } from "./stack-table.js" */

/**
 * @typedef {object} DifferenceGraph
 * @property {string} role
 * @property {string} kind
 * @property {string} label
 * @property {import("./units.js").Measure} measure
 * @property {ConstructorParameters<typeof Samples>[1]} base
 * @property {ConstructorParameters<typeof Samples>[1]} new
 * @property {Record<string, number>} evidence by method: 1 if it is shown dearer, -1 if cheaper
 *
 * @typedef {{role: string, kind: string, frame: string}} Accused
 */

export class DifferenceFlames {
    #host = element("div", { class: "difference-graph" });
    #graph = new FlameGraph(this.#host);
    #widths = new Choice(
        "Widths",
        [
            ["both", "Mean of both"],
            ["new", "New"],
            ["base", "Base"],
        ],
        () => this.#show(),
    );

    /** @param {DifferenceGraph[]} graphs @param {StackTable} table */
    constructor(graphs, table) {
        this.graphs = graphs;
        this.table = table;
        this.choice = new Choice(
            "Graph",
            graphs.map(({ role, label }, i) => [
                String(i),
                role === "all" ? label : `${role} ${label}`,
            ]),
            () => this.#show(),
        );
        this.element = section(
            "flames",
            "Where the cost changed",
            "A frame has a colour only where the evidence holds. With the mean of both sides as widths, frames that were removed show as well as new ones.",
            element("div", { class: "controls" }, this.choice.element, this.#widths.element),
            this.#host,
        );
    }

    /** Once it is in the document. @param {Accused} [first] */
    open(first) {
        const index = this.graphs.findIndex(
            ({ role, kind }) => role === first?.role && kind === first.kind,
        );
        this.choice.set(String(index));
        this.#show();
    }

    /** @param {Accused} accused */
    showCulprit(accused) {
        this.#widths.set("both");
        this.open(accused);
        this.#graph.setView({ mode: "calls", method: accused.frame, zoom: "" });
        this.element.scrollIntoView();
    }

    #show() {
        const { table } = this;
        const graph = this.graphs[Number(this.choice.value)];
        const [baseline, changed] = [graph.base, graph.new].map((side) =>
            weighSamples([new Samples(table, side)]),
        );
        const mean = table.accumulate(
            baseline.self.map((weight, node) => (weight + changed.self[node]) / 2),
        );
        const evidence = new Map(Object.entries(graph.evidence));
        this.#graph.setData({
            table,
            weights: { base: baseline, new: changed }[this.#widths.value] ?? mean,
            measure: graph.measure,
            baseline,
            changed,
            evidence: Int8Array.from(table.names, (name) => evidence.get(name) ?? 0),
        });
    }
}
