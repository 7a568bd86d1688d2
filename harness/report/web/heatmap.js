/* Samples over time. Time runs down each column and then to the right, which shows both what
 * happens within a second and how the recording develops. It sends "rangechange" when the user
 * changes `range`. */
import { blankCanvas, button, clamp, element, isDark, isNotShortcut } from "./dom.js";
import { mixColors } from "./flame-colors.js";
import { Tooltip } from "./flame-details.js";
import { describeWeight, formatQuantity } from "./units.js";
/** @import { Samples } from "./stack-table.js" */
/** @import { Measure } from "./units.js" */

/** @typedef {[fromMs: number, toMs: number]} TimeRange */

const CELL_HEIGHT = 3;
const AXIS = { left: 52, bottom: 18 };
const NARROWEST_COLUMN = 4;
/** Round lengths of a column, with the rows that divide each into round cells. */
const COLUMN_STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400].map(
    (seconds) => ({ columnMs: seconds * 1000, rows: seconds < 30 ? 50 : 60 }),
);
/** From little to much. Lightness carries the order, so it reads without hue. */
const HEAT_RAMPS = {
    light: ["#fdeec2", "#f8b75e", "#e2622f", "#7d1538"],
    dark: ["#38284e", "#96386a", "#ee7d3b", "#fbe98f"],
};

/** "1:05.240", to the millisecond only if it has some. @param {number} ms */
function formatOffset(ms) {
    const text = new Date(ms).toISOString().slice(14, ms % 1000 ? 23 : 19);
    return ms < 3600000 ? text.replace(/^0/, "") : `${Math.floor(ms / 3600000)}:${text}`;
}

function heatColors() {
    const ramp = HEAT_RAMPS[isDark() ? "dark" : "light"];
    return ramp
        .slice(1)
        .flatMap((to, i) =>
            Array.from({ length: 8 }, (_, step) => mixColors(ramp[i], to, step / 7)),
        );
}

export class Heatmap extends EventTarget {
    /** @type {TimeRange | null} */
    range = null;
    #canvas = element("canvas", {
        tabindex: "0",
        role: "application",
        "aria-label": "Heatmap of samples over time. Arrow keys select a time, with Shift a range.",
    });
    #caption = element("output");
    #magnify = button("Magnify", "Fill the heatmap with the selected time", () =>
        this.#setExtent(this.range),
    );
    #clear = button("Whole recording", "Clear the selected time (Escape)", () => this.#selectAll());
    #tooltip = new Tooltip();
    #grid = { fromMs: 0, cellMs: 20, rows: 50, columns: 1, columnWidth: 1, width: 0 };
    #cells = new Float64Array();
    /** @type {TimeRange | null} the time on the screen, if not all */
    #extent = null;
    /** @type {Uint8Array | undefined} */
    #stacks;
    /** The cells where a selection began and where it ends. */
    #anchor = 0;
    #head = 0;

    /** @param {HTMLElement} host @param {Samples} samples @param {Measure} measure @param {number} originMs since the epoch, or 0 */
    constructor(host, samples, measure, originMs) {
        super();
        this.samples = samples;
        this.measure = measure;
        this.originMs = originMs;
        this.plot = element("div", {}, this.#canvas);
        const bar = element(
            "div",
            { class: "heatmap-bar" },
            this.#caption,
            this.#magnify,
            this.#clear,
        );
        host.append(element("div", { class: "heatmap" }, bar, this.plot, this.#tooltip.element));
        this.#canvas.onpointerdown = (event) => {
            this.#canvas.setPointerCapture(event.pointerId);
            this.#select(this.#cellUnder(event), event.shiftKey);
        };
        this.#canvas.onpointermove = (event) => this.#point(event);
        this.#canvas.onpointerup = () => this.dispatchEvent(new Event("rangechange"));
        this.#canvas.onpointerleave = () => this.#tooltip.hide();
        this.#canvas.onkeydown = (event) => this.#key(event);
        new ResizeObserver(() => this.#count()).observe(this.plot);
        document.addEventListener("themechange", () => this.#draw());
    }

    /** @param {TimeRange | null} range */
    setRange(range) {
        this.range = range;
        this.#draw();
    }

    /** Counts only the stacks marked with 1, or all. @param {Uint8Array | undefined} stacks */
    setFilter(stacks) {
        if (stacks === this.#stacks) return;
        this.#stacks = stacks;
        this.#count();
    }

    /** @param {TimeRange | null} extent */
    #setExtent(extent) {
        this.#extent = extent;
        this.#count();
    }

    #selectAll() {
        this.range = null;
        this.#setExtent(null);
        this.dispatchEvent(new Event("rangechange"));
    }

    #layOut() {
        const { size, timeMs, tickMs } = this.samples;
        const [startMs, endMs] = this.#extent ?? [0, (timeMs[size - 1] ?? 0) + tickMs];
        const width = Math.max(this.plot.clientWidth, 2 * AXIS.left);
        const room = (width - AXIS.left) / NARROWEST_COLUMN;
        const { columnMs, rows } = COLUMN_STEPS.find(
            (step) =>
                (endMs - startMs) / step.columnMs <= room &&
                (step.columnMs / step.rows) % tickMs === 0,
        ) ?? {
            columnMs: Math.ceil((endMs - startMs) / room / 60 / tickMs) * 60 * tickMs,
            rows: 60,
        };
        const fromMs = startMs - (startMs % columnMs);
        const columns = Math.ceil((endMs - fromMs) / columnMs);
        return {
            fromMs,
            cellMs: columnMs / rows,
            rows,
            columns,
            width,
            columnWidth: (width - AXIS.left) / columns,
        };
    }

    #count() {
        const { fromMs, cellMs, rows, columns } = (this.#grid = this.#layOut());
        const { size, timeMs, stack, weight } = this.samples;
        this.#cells = new Float64Array(rows * columns);
        for (let i = 0; i < size; i++) {
            const cell = Math.floor((timeMs[i] - fromMs) / cellMs);
            if (cell >= 0 && cell < this.#cells.length && (this.#stacks?.[stack[i]] ?? true))
                this.#cells[cell] += weight[i];
        }
        this.#draw();
    }

    /** @param {number} cell */
    #startOf(cell) {
        return this.#grid.fromMs + cell * this.#grid.cellMs;
    }

    #draw() {
        const { rows, columnWidth, width } = this.#grid;
        const context = blankCanvas(this.#canvas, width, rows * CELL_HEIGHT + AXIS.bottom);
        const colors = heatColors();
        // The scale ends at the 99th percentile, or one burst would wash out the rest.
        const filled = this.#cells.filter((weight) => weight > 0).sort();
        const hottest = filled[Math.floor(filled.length * 0.99)];
        const [fromMs, toMs] = this.range ?? [-Infinity, Infinity];
        const style = getComputedStyle(this.#canvas);
        const empty = style.getPropertyValue("--raised");
        this.#cells.forEach((weight, cell) => {
            const isSelected = this.#startOf(cell + 1) > fromMs && this.#startOf(cell) < toMs;
            const step = Math.round(Math.min(1, weight / hottest) * (colors.length - 1));
            const column = Math.floor(cell / rows);
            const [x, next] = [column, column + 1].map((at) =>
                Math.round(AXIS.left + at * columnWidth),
            );
            context.globalAlpha = isSelected ? 1 : 0.35;
            context.fillStyle = weight ? colors[step] : empty;
            context.fillRect(
                x,
                (cell % rows) * CELL_HEIGHT,
                next - x - Number(columnWidth > 8),
                CELL_HEIGHT,
            );
        });
        context.globalAlpha = 1;
        context.fillStyle = style.getPropertyValue("--accent");
        if (this.range) this.#underline(context, this.range);
        context.fillStyle = style.color;
        this.#drawAxes(context);
        this.#describe();
    }

    /** @param {CanvasRenderingContext2D} context @param {TimeRange} range */
    #underline(context, range) {
        const { fromMs, cellMs, rows, columnWidth } = this.#grid;
        const [from, to] = range.map((ms) => Math.max(0, ms - fromMs) / (cellMs * rows));
        const width = (Math.ceil(to) - Math.floor(from)) * columnWidth;
        context.fillRect(AXIS.left + Math.floor(from) * columnWidth, rows * CELL_HEIGHT, width, 3);
    }

    /** @param {CanvasRenderingContext2D} context */
    #drawAxes(context) {
        const { rows, columns, cellMs, columnWidth, width } = this.#grid;
        const height = rows * CELL_HEIGHT;
        context.font = "11px system-ui, sans-serif";
        context.textAlign = "right";
        for (const share of [0, 0.5, 1])
            context.fillText(
                `+${(share * rows * cellMs) / 1000} s`,
                AXIS.left - 6,
                9 + share * (height - 10),
            );
        context.textAlign = "left";
        const every = [1, 2, 5, 10, 15, 30].find((count) => count * columnWidth > 70) ?? 60;
        for (let column = 0; column < columns; column += every) {
            const x = Math.round(AXIS.left + column * columnWidth);
            context.fillRect(x, height, 1, 5);
            if (x < width - 50)
                context.fillText(formatOffset(this.#startOf(column * rows)), x + 4, height + 14);
        }
    }

    #describe() {
        const { range } = this;
        const length = range && formatQuantity((range[1] - range[0]) / 1000, "seconds");
        const text = range
            ? `${formatOffset(range[0])} to ${formatOffset(range[1])} (${length})`
            : "Drag over the heatmap to see the flame graph of that time";
        this.#caption.value = text + (this.#stacks ? " · only samples that match the search" : "");
        this.#magnify.hidden = !range || this.#grid.cellMs <= this.samples.tickMs;
        this.#clear.hidden = !range && !this.#extent;
    }

    /** @param {MouseEvent} event */
    #cellUnder({ offsetX, offsetY }) {
        const { rows, columns, columnWidth } = this.#grid;
        const column = clamp(Math.floor((offsetX - AXIS.left) / columnWidth), 0, columns - 1);
        return column * rows + clamp(Math.floor(offsetY / CELL_HEIGHT), 0, rows - 1);
    }

    /** @param {number} cell @param {boolean} extend */
    #select(cell, extend) {
        this.#head = clamp(cell, 0, this.#cells.length - 1);
        if (!extend) this.#anchor = this.#head;
        const [first, last] = [this.#anchor, this.#head].sort((a, b) => a - b);
        this.setRange([this.#startOf(first), this.#startOf(last + 1)]);
    }

    /** @param {PointerEvent} event */
    #point(event) {
        const cell = this.#cellUnder(event);
        if (this.#canvas.hasPointerCapture(event.pointerId)) this.#select(cell, true);
        const ms = this.#startOf(cell);
        const clock = this.originMs ? ` · ${new Date(this.originMs + ms).toISOString()}` : "";
        const weight = element("b", {}, describeWeight(this.#cells[cell], this.measure));
        this.#tooltip.show(event, weight, element("div", {}, formatOffset(ms) + clock));
    }

    /** @param {KeyboardEvent} event */
    #key(event) {
        const { rows } = this.#grid;
        const step = { ArrowLeft: -rows, ArrowRight: rows, ArrowUp: -1, ArrowDown: 1 }[event.key];
        if (isNotShortcut(event) || (!step && event.key !== "Escape")) return;
        event.preventDefault();
        if (!step) return this.#selectAll();
        this.#select(this.#head + step, event.shiftKey);
        this.dispatchEvent(new Event("rangechange"));
    }
}
