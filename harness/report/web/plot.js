/* Axes and marks in SVG, for charts that are drawn again whenever their width changes. */
import { element } from "./dom.js";
import { formatValue } from "./run-parts.js";
/** @import { Unit } from "./run-parts.js" */

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [text] */
export function mark(tag, attributes, text = "") {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    made.textContent = text;
    return made;
}

/** Round values from 0 to at least `top`, in at most `count` steps.
 * @param {number} top @param {Unit} unit @param {number} count */
export function roundTicks(top, unit, count) {
    const least = (top || 1) / count;
    const isBinary = unit.startsWith("bytes") && least > 512;
    const prefix = isBinary ? 1024 ** Math.floor(Math.log2(least * 2) / 10) : 1;
    const decade = prefix * 10 ** Math.floor(Math.log10(least / prefix));
    const step = decade * ([1, 2, 2.5, 5].find((factor) => decade * factor >= least) ?? 10);
    return Array.from({ length: Math.ceil((top || 1) / step - 1e-9) + 1 }, (_, i) => i * step);
}

/** Without the zeros that only state a precision. @param {number} value @param {Unit} unit */
export function tickLabel(value, unit) {
    if (value === 0) return "0";
    const text = formatValue(value, unit).replace(/\/s$/, "");
    return text.replace(/(\.\d*?)0+(?!\d)/, "$1").replace(/\.(?!\d)/, "");
}

export class Plot {
    svg = mark("svg", {});
    element = element("div", { class: "plot" }, this.svg);
    left = 58;
    right = 0;
    top = 16;
    bottom = 0;

    /** @param {string} label @param {() => void} draw called once the plot has a size */
    constructor(label, draw) {
        Object.assign(this.svg, { role: "img", ariaLabel: label });
        new ResizeObserver(draw).observe(this.element);
    }

    /** Empties it. False while it has no room. */
    clear() {
        this.right = this.element.clientWidth - 12;
        this.bottom = this.element.clientHeight - 20;
        this.svg.replaceChildren();
        return this.right > this.left;
    }

    /** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [text] */
    add(tag, attributes, text) {
        return this.svg.appendChild(mark(tag, attributes, text));
    }

    /** @param {number} y @param {string} label */
    addRow(y, label) {
        this.add("path", {
            class: "grid",
            d: `M${this.left} ${Math.round(y) + 0.5}H${this.right}`,
        });
        this.add("text", { x: this.left - 6, y: y + 4, "text-anchor": "end" }, label);
    }

    /** @param {number} x @param {string} label */
    addColumn(x, label) {
        this.add("path", { class: "grid", d: `M${Math.round(x) + 0.5} ${this.bottom}v4` });
        const anchor = x > this.right - 12 ? "end" : "middle";
        const place = { x: anchor === "end" ? x + 10 : x, y: this.bottom + 16 };
        this.add("text", { ...place, "text-anchor": anchor }, label);
    }

    /** A null breaks the line. @param {([number, number] | null)[]} points @param {string} color */
    addLine(points, color) {
        const steps = points.map((point, i) => {
            const place = point?.map((value) => value.toFixed(1)).join(" ");
            return !place ? "" : points[i - 1] ? `L${place}` : `M${place}h0`;
        });
        return this.add("path", { class: "line", d: steps.join(""), style: `stroke: ${color}` });
    }

    /** Where a pointer is, in the plot's own pixels. @param {MouseEvent} event */
    xOf(event) {
        return event.clientX - this.element.getBoundingClientRect().left;
    }
}
