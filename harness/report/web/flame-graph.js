/* The flame graph as a component. It fills the element that it is mounted in:
 *
 *     const graph = new FlameGraph(host);
 *     graph.setData({ table, weights: weighSamples([samples], fromMs, toMs), measure });
 *
 * It sends "viewchange" when the user changes `view`, and never touches the address itself. */
import { CallTree } from "./call-tree.js";
import { button, element, swatch } from "./dom.js";
import { FlameControls } from "./flame-controls.js";
import { Tooltip, frameFigures, frameName, frameTooltip } from "./flame-details.js";
import { FlameModel } from "./flame-model.js";
import { FlamePane } from "./flame-pane.js";
import { MethodTable } from "./method-table.js";
/** @import { Box } from "./call-tree.js" */
/** @import { FlameData } from "./flame-model.js" */

/**
 * All that the user can set, in values that fit in a link.
 * @typedef {object} FlameView
 * @property {"flame" | "inverted" | "calls"} mode
 * @property {string} method whose callers and callees are shown; the hottest if empty
 * @property {string} zoom for each pane, "DEPTH-LEFT" of the zoomed box, joined by "_"
 * @property {string} search
 * @property {string} sort
 * @property {boolean} table
 * @property {boolean} heavy
 * @property {boolean} packages
 * @property {boolean} flip
 */

/** @type {FlameView} */
export const DEFAULT_VIEW = {
    mode: "flame",
    method: "",
    zoom: "",
    search: "",
    sort: "self",
    table: false,
    heavy: false,
    packages: false,
    flip: false,
};

const MOST_MATCH_STEPS = 100;

export class FlameGraph extends EventTarget {
    view = { ...DEFAULT_VIEW };
    controls = new FlameControls(this);
    /** @type {FlameModel | undefined} */
    model;
    /** @type {FlamePane[]} */
    panes = [];
    /** @type {FlamePane | undefined} the one that keys and buttons act on */
    #active;
    /** What the panes were built for, apart from the model. */
    #shape = "";
    /** @type {Box[] | null} */
    #matches = null;
    #stage = element("div", { class: "flame-stage" });
    #details = element("div", { class: "flame-details", "aria-live": "polite" });
    #legend = element("div", { class: "legend" });
    #tooltip = new Tooltip();
    #table = new MethodTable(
        (method) =>
            this.change({ mode: "calls", method: this.model?.table.names[method], zoom: "" }),
        (sort) => this.change({ sort }),
    );

    /** @param {HTMLElement} host it needs a height */
    constructor(host) {
        super();
        const root = element(
            "div",
            { class: "flame-graph" },
            this.controls.element,
            element("div", { class: "flame-body" }, this.#stage, this.#table.element),
            element("div", { class: "flame-footer" }, this.#details, this.#legend),
            this.#tooltip.element,
        );
        root.onkeydown = (event) => this.controls.handleKey(event);
        host.append(root);
        document.addEventListener("themechange", () => {
            this.model?.forgetLooks();
            this.panes.forEach((pane) => pane.draw());
        });
    }

    /** Shows other data in the same view, zoomed along the same path. @param {FlameData} data */
    setData(data) {
        const isSameTable = this.model?.table === data.table;
        if (this.model && !isSameTable) this.view.zoom = "";
        this.model = new FlameModel(data);
        this.#shape = "";
        this.#render(this.model, isSameTable);
    }

    /** Changes the view without sending "viewchange". @param {Partial<FlameView>} changes */
    setView(changes) {
        this.view = { ...this.view, ...changes };
        if (this.model) this.#render(this.model, !("zoom" in changes));
    }

    /** @param {Partial<FlameView>} changes */
    change(changes) {
        this.setView(changes);
        this.dispatchEvent(new Event("viewchange"));
    }

    /** @param {"table" | "heavy" | "packages" | "flip"} name */
    toggle(name) {
        this.change({ [name]: !this.view[name] });
    }

    /** @param {FlameView["mode"]} mode */
    setMode(mode) {
        const selected = this.#active?.cursor?.method;
        const method = selected ? this.model?.table.names[selected] : this.view.method;
        this.change({ mode, method: mode === "calls" ? method : "", zoom: "" });
        this.focus();
    }

    focus() {
        this.#active?.focus();
    }

    resetZoom() {
        for (const pane of this.panes) pane.cursor = null;
        this.change({ zoom: "" });
        this.focus();
    }

    stepBack() {
        if (this.view.search) this.change({ search: "" });
        else this.resetZoom();
    }

    /** @param {1 | -1} step */
    stepMatch(step) {
        const [pane, search] = [this.#active, this.model?.search];
        if (!pane || !search) return;
        this.#matches ??= pane.tree.heaviestMatches(
            search.methods,
            search.weights,
            MOST_MATCH_STEPS,
        );
        const place = this.#matches.indexOf(pane.zoom);
        const next = this.#matches.at(
            (step < 0 && place < 0 ? -1 : place + step) % this.#matches.length,
        );
        if (next) pane.zoomTo(next, false);
    }

    /** Leaf first, as in a stack trace. */
    copyStack() {
        const pane = this.#active;
        if (!pane?.cursor) return;
        const boxes = pane.cursor.path().filter((box) => box.method);
        if (pane.tree.towards === "callees") boxes.reverse();
        navigator.clipboard?.writeText(
            boxes.map((box) => pane.tree.table.names[box.method]).join("\n"),
        );
    }

    /** @param {FlameModel} model @param {boolean} keepZoom rather than read it from the view */
    #render(model, keepZoom) {
        const { mode, method, search, sort, table, heavy, packages, flip } = this.view;
        model.setSearch(search);
        model.setColoring(packages);
        this.#matches = null;
        this.#tooltip.hide();

        const zoomed = this.panes.map((pane) => pane.zoom);
        const shape = JSON.stringify([mode, method, heavy, flip]);
        const isRebuilt = shape !== this.#shape;
        this.#shape = shape;
        if (isRebuilt) this.#buildPanes(model);
        const places = this.view.zoom.split("_");
        this.panes.forEach((pane, i) => {
            const [depth, left] = (places[i] || "0-0").split("-").map(Number);
            const box =
                keepZoom && zoomed[i]
                    ? pane.tree.counterpart(zoomed[i])
                    : pane.tree.boxAt(depth, left);
            if (box === pane.zoom) return pane.draw();
            pane.cursor = box.method ? box : null;
            pane.setZoom(box, !isRebuilt);
        });

        this.#table.element.hidden = !table;
        if (table) this.#table.show(model, sort, this.panes[0].tree.root.method);
        this.#legend.replaceChildren(
            ...model.legend().map(({ color, label }) => swatch(color, label)),
        );
        this.#showZoom(model);
        this.#showDetails(model);
    }

    /** @param {FlameModel} model */
    #buildPanes(model) {
        const { mode, heavy, flip } = this.view;
        const { table, weights } = model;
        const named = mode === "calls" ? table.names.indexOf(this.view.method, 1) : 0;
        const method = named < 0 ? model.hottestMethod() : named;
        /** @type {(towards: "callers" | "callees", rootAtTop: boolean, label: string) => FlamePane} */
        const pane = (towards, rootAtTop, label) => {
            const tree = new CallTree(table, weights, {
                towards,
                method,
                heavyFirst: heavy || (towards === "callers" && !method),
            });
            const made = new FlamePane(tree, rootAtTop, label, this.#paneOwner(model));
            if (method) made.element.dataset.caption = label;
            if (!tree.root.total) made.element.dataset.empty = "No samples";
            return made;
        };
        const hadFocus = this.#stage.contains(document.activeElement);
        this.panes.forEach((old) => old.destroy());
        if (mode === "inverted") this.panes = [pane("callers", !flip, "Inverted flame graph")];
        else if (!method) this.panes = [pane("callees", flip, "Flame graph")];
        else this.panes = [pane("callers", flip, "Callers"), pane("callees", !flip, "Callees")];
        this.#active = this.panes.at(-1);
        if (method && this.#active) this.#active.cursor = this.#active.tree.root;
        const elements = this.panes.map((each) => each.element);
        this.#stage.replaceChildren(...(flip ? elements.reverse() : elements));
        if (hadFocus) this.focus();
    }

    /** @param {FlameModel} model @returns {import("./flame-pane.js").PaneOwner} */
    #paneOwner(model) {
        return {
            lookOf: (pane, box) => model.lookOf(pane.tree, box),
            hovered: (pane, box, event) => {
                if (box) this.#tooltip.show(event, ...frameTooltip(model, pane, box));
                else this.#tooltip.hide();
            },
            selected: (pane) => {
                if (pane !== this.#active) this.#matches = null;
                this.#active = pane;
                this.#showDetails(model);
            },
            zoomed: () => {
                this.#showZoom(model);
                this.dispatchEvent(new Event("viewchange"));
            },
        };
    }

    /** @param {FlameModel} model */
    #showZoom(model) {
        const places = this.panes.map(({ zoom }) =>
            zoom.depth ? `${zoom.depth}-${zoom.left}` : "",
        );
        this.view.zoom = places.join("_").replace(/_$/, "");
        const matches = this.#matches ?? [];
        const place = matches.findIndex((box) => box === this.#active?.zoom) + 1;
        const count = `${matches.length === MOST_MATCH_STEPS ? "the heaviest " : ""}${matches.length}`;
        this.controls.update(model, this.view, place ? ` · ${place} of ${count}` : "");
    }

    /** @param {FlameModel} model */
    #showDetails(model) {
        const pane = this.#active;
        const box = pane?.cursor;
        if (!pane || !box) {
            this.#details.replaceChildren("Click a frame to zoom, or press ? for the keys");
            return;
        }
        const figures = frameFigures(model, pane, box)
            .slice(0, 2)
            .map(([label, share, value]) =>
                element("span", {}, `${label} `, element("b", {}, share), ` ${value}`),
            );
        this.#details.replaceChildren(
            frameName(model.table.names[box.method]),
            ...figures,
            button("Callers & callees", "All calls of this method, merged (c)", () =>
                this.setMode("calls"),
            ),
            button("Copy stack", "Copy the frames that lead here (y)", () => this.copyStack()),
        );
    }
}
