/* What is said about a frame, in the tooltip and in the bar below the graph. */
import { clamp, element, swatch } from "./dom.js";
import { FRAME_KINDS, shortNameStart } from "./flame-colors.js";
import { describeWeight, formatChange, formatShare } from "./units.js";
/** @import { Box } from "./call-tree.js" */
/** @import { FlameModel } from "./flame-model.js" */
/** @import { FlamePane } from "./flame-pane.js" */

/** @param {string} name */
export function frameName(name) {
    const start = shortNameStart(name);
    return element(
        "div",
        { class: "frame-name" },
        name.slice(0, start),
        element("b", {}, name.slice(start)),
    );
}

/**
 * Rows of a label, a share and a value.
 * @param {FlameModel} model @param {FlamePane} pane @param {Box} box
 * @returns {string[][]}
 */
export function frameFigures(model, { tree, zoom }, box) {
    /** @type {(label: string, weight: number) => string[]} */
    const figure = (label, weight) => [
        label,
        formatShare(weight, model.total),
        describeWeight(weight, model.measure),
    ];
    const isHotMethod = tree.threads && box.depth === (tree.threads[box.nodes[0]] ? 2 : 1);
    const rows = [figure(isHotMethod ? "Self" : "Total", box.total)];
    if (tree.towards === "callees") {
        const self = box.nodes.reduce((sum, node) => sum + model.weights.self[node], 0);
        if (self > 0) rows.push(figure("Self", self));
    }
    if (model.baseline) {
        const before = tree.weigh(box, model.baseline);
        const change = tree.weigh(box, model.changed) - before;
        const relative = (change < 0 ? "−" : "+") + formatShare(Math.abs(change), before);
        rows.push(["Change", before ? relative : "new", formatChange(change, model.measure)]);
        if (model.evidence)
            rows.push(
                ["Base", "", describeWeight(before, model.measure)],
                ["New", "", describeWeight(before + change, model.measure)],
            );
    }
    const everywhere = model.methods.total[box.method];
    if (everywhere > box.total) rows.push(figure("In all stacks", everywhere));
    if (box.depth > zoom.depth && zoom.total < model.total)
        rows.push(["Of the zoom", formatShare(box.total, zoom.total), ""]);
    return rows;
}

export class Tooltip {
    element = element("div", { class: "tooltip", role: "tooltip", hidden: "" });

    hide() {
        this.element.hidden = true;
    }

    /** @param {MouseEvent} event @param {(Node | string)[]} content */
    show({ clientX, clientY }, ...content) {
        this.element.replaceChildren(...content);
        this.element.hidden = false;
        const { offsetWidth: width, offsetHeight: height } = this.element;
        const x = clamp(clientX + 14, 4, document.documentElement.clientWidth - width - 4);
        const y =
            clientY + 20 + height < innerHeight ? clientY + 20 : Math.max(4, clientY - height - 14);
        this.element.style.translate = `${x}px ${y}px`;
    }
}

/** @param {FlameModel} model @param {FlamePane} pane @param {Box} box */
export function frameTooltip(model, pane, box) {
    const { color, label } = FRAME_KINDS[box.kind];
    const cells = frameFigures(model, pane, box).flat();
    return [
        frameName(model.table.names[box.method]),
        element(
            "div",
            { class: "frame-figures" },
            ...cells.map((text) => element("span", {}, text)),
        ),
        element("div", { class: "legend" }, box.method ? swatch(color, label) : ""),
    ];
}
