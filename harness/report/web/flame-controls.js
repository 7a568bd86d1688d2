/* A flame graph's toolbar, its keys, and the help that lists them. */
import { button, element, isNotShortcut, toggleTheme } from "./dom.js";
import { describeWeight, formatCount, formatShare } from "./units.js";
/** @import { FlameGraph, FlameView } from "./flame-graph.js" */
/** @import { FlameModel } from "./flame-model.js" */

/** @typedef {{keys: string[], help: string, run?: (graph: FlameGraph) => void}} Shortcut */

/** @type {Shortcut[]} those without `run` belong to the pane that has the focus */
const SHORTCUTS = [
    { keys: ["←", "→", "↑", "↓"], help: "Move between frames" },
    { keys: ["Enter"], help: "Zoom to the frame" },
    { keys: ["Backspace"], help: "Zoom out a step" },
    { keys: ["0"], help: "Zoom out fully", run: (graph) => graph.resetZoom() },
    { keys: ["/"], help: "Search", run: (graph) => graph.controls.search.select() },
    { keys: ["n"], help: "Next match, heaviest first", run: (graph) => graph.stepMatch(1) },
    { keys: ["N"], help: "Previous match", run: (graph) => graph.stepMatch(-1) },
    { keys: ["Escape"], help: "Clear the search, then the zoom", run: (graph) => graph.stepBack() },
    { keys: ["g"], help: "Flame graph", run: (graph) => graph.setMode("flame") },
    { keys: ["i"], help: "Inverted: hot methods first", run: (graph) => graph.setMode("inverted") },
    {
        keys: ["c"],
        help: "Callers and callees of the frame",
        run: (graph) => graph.setMode("calls"),
    },
    { keys: ["t"], help: "Table of methods", run: (graph) => graph.toggle("table") },
    { keys: ["h"], help: "Heaviest frames first", run: (graph) => graph.toggle("heavy") },
    { keys: ["p"], help: "Colour by package", run: (graph) => graph.toggle("packages") },
    { keys: ["f"], help: "Flip upside down", run: (graph) => graph.toggle("flip") },
    { keys: ["y"], help: "Copy the frame's stack", run: (graph) => graph.copyStack() },
    { keys: ["d"], help: "Light or dark", run: toggleTheme },
    { keys: ["?"], help: "This list", run: (graph) => graph.controls.help.showModal() },
];

/** @type {[FlameView["mode"], string, string][]} */
const MODE_BUTTONS = [
    ["flame", "Flame graph", "From the threads' roots to what they run (g)"],
    ["inverted", "Inverted", "From the hot methods to their callers (i)"],
    ["calls", "Callers & callees", "All calls of one method, merged (c)"],
];

/** @type {["heavy" | "packages" | "flip" | "table", string, string][]} */
const TOGGLE_BUTTONS = [
    ["heavy", "Heavy first", "Order frames by weight instead of by name (h)"],
    ["packages", "Packages", "Colour by package instead of by kind of code (p)"],
    ["flip", "Flip", "Turn the graph upside down (f)"],
    ["table", "Methods", "Show the table of methods (t)"],
];

function helpDialog() {
    const rows = SHORTCUTS.flatMap(({ keys, help }) => [
        element("dt", {}, ...keys.map((key) => element("kbd", {}, key))),
        element("dd", {}, help),
    ]);
    const dialog = element(
        "dialog",
        { class: "flame-help", "aria-label": "Help", click: () => dialog.close() },
        element(
            "p",
            {},
            "A frame is as wide as its share of the samples; left to right is not time. " +
                "Click one to zoom. The address always restores what you see.",
        ),
        element("dl", {}, ...rows),
    );
    return dialog;
}

export class FlameControls {
    search = element("input", {
        type: "search",
        placeholder: "Search (regex)",
        "aria-label": "Search frames by regular expression",
        spellcheck: "false",
    });
    help = helpDialog();
    #matches = element("output", { class: "flame-matches" });
    #graph;

    /** @param {FlameGraph} graph */
    constructor(graph) {
        this.#graph = graph;
        this.modes = MODE_BUTTONS.map(([mode, label, title]) =>
            button(label, title, () => graph.setMode(mode)),
        );
        this.toggles = TOGGLE_BUTTONS.map(([name, label, title]) =>
            button(label, title, () => graph.toggle(name)),
        );
        this.reset = button("Reset zoom", "Show everything (0)", () => graph.resetZoom());
        this.search.oninput = () => graph.change({ search: this.search.value });
        this.element = element(
            "div",
            { class: "flame-toolbar" },
            element(
                "div",
                { class: "segments", role: "group", "aria-label": "View" },
                ...this.modes,
            ),
            this.search,
            this.#matches,
            this.reset,
            element(
                "div",
                { class: "toggles" },
                ...this.toggles,
                button("?", "Help and keys (?)", () => this.help.showModal()),
            ),
            this.help,
        );
    }

    /** @param {FlameModel} model @param {FlameView} view @param {string} place which match is zoomed to */
    update(model, view, place) {
        MODE_BUTTONS.forEach(
            ([mode], i) => (this.modes[i].ariaPressed = String(view.mode === mode)),
        );
        TOGGLE_BUTTONS.forEach(([name], i) => (this.toggles[i].ariaPressed = String(view[name])));
        this.toggles[0].disabled = view.mode === "inverted";
        this.reset.hidden = !view.zoom;
        if (this.search.value !== view.search) this.search.value = view.search;
        this.#matches.replaceChildren(...describeMatches(model, place));
        this.#matches.title = this.#matches.textContent ?? "";
    }

    /** @param {KeyboardEvent} event */
    handleKey(event) {
        const graph = this.#graph;
        if (event.defaultPrevented || this.help.open) return;
        if ((event.ctrlKey || event.metaKey) && event.key === "f") this.search.select();
        else if (event.target === this.search && /^(Enter|Escape)$/.test(event.key)) {
            if (event.key === "Enter") graph.stepMatch(event.shiftKey ? -1 : 1);
            else graph.change({ search: "" });
            graph.focus();
        } else {
            const run = SHORTCUTS.find(({ keys }) => keys.includes(event.key))?.run;
            if (!run || isNotShortcut(event)) return;
            run(graph);
        }
        event.preventDefault();
    }
}

/** @param {FlameModel} model @param {string} place */
function describeMatches({ search, total, measure }, place) {
    if (!search) return [];
    const remark = search.isLiteral ? " · not a regex, taken as plain text" : "";
    if (!search.count) return [`No match${remark}`];
    const matched = search.weights.total[0];
    const methods = `${formatCount(search.count)} method${search.count === 1 ? "" : "s"}`;
    return [
        element("b", {}, formatShare(matched, total)),
        ` matched${place}${remark} · ${describeWeight(matched, measure)} in ${methods}`,
    ];
}
