/* One metric over the runs of a group, with the levels on either side of each shift. */
import { clamp, element } from "./dom.js";
import { Plot, roundTicks, tickLabel } from "./plot.js";
import { formatValue } from "./run-parts.js";
/** @import { Unit } from "./run-parts.js" */

/**
 * @typedef {{name: string, commit: string | null, fault: string | null, report: string | null, ms: number}} TrendRun
 * @typedef {object} TrendSeries
 * @property {string} metric
 * @property {string} unit
 * @property {(number | null)[]} values by run
 * @property {[number, number, number][]} spans of each shift: where its two levels begin and end
 * @typedef {{before: number, after: number, tone: string}} Levels
 */

/** @type {Record<string, Unit>} */
const TREND_UNITS = {
    s: "seconds",
    B: "bytes",
    "1/s": "count/s",
    "B/s": "bytes/s",
    cores: "cores",
    share: "share",
};
/** An axis spans this much of its values at least, so that a steady metric looks steady. */
const LEAST_SPAN = 0.1;
const MOST_DOTS = 200;

/** @param {string} unit as in results.json */
export const trendUnit = (unit) => TREND_UNITS[unit] ?? "count";

/** @param {number} ms */
export const dayOf = (ms) => (ms < 8e15 ? new Date(ms).toISOString().slice(0, 10) : "n/a");

/** @param {string | null} commit */
export const shortCommit = (commit) => commit?.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, "$1");

export class TrendChart {
    first = 0;

    /**
     * @param {TrendSeries} series @param {TrendRun[]} runs @param {Levels[]} levels as its spans
     * @param {HTMLElement} tooltip
     */
    constructor(series, runs, levels, tooltip) {
        this.series = series;
        this.runs = runs;
        this.levels = levels;
        this.unit = trendUnit(series.unit);
        this.plot = new Plot(series.metric, () => this.draw());
        const latest = [...series.values].reverse().find((value) => value !== null);
        const title = element("h3", {}, series.metric);
        const caption = element("figcaption", {}, title, formatValue(latest, this.unit));
        this.element = element("figure", {}, caption, this.plot.element);
        this.plot.element.addEventListener("pointermove", (event) => this.point(event, tooltip));
        this.plot.element.addEventListener("pointerleave", () => {
            tooltip.hidden = true;
            this.cursor?.setAttribute("d", "");
        });
        this.plot.element.addEventListener("click", (event) => {
            const { report } = runs[this.runAt(event)];
            if (report) location.assign(report);
        });
    }

    /** Shows only the newest runs. @param {number} count */
    showLast(count) {
        this.first = Math.max(this.runs.length - count, 0);
        this.draw();
    }

    /** @param {number} run */
    xOf(run) {
        const { left, right } = this.plot;
        const share = (run - this.first + 0.5) / (this.runs.length - this.first);
        return left + (right - left) * Math.max(share, 0);
    }

    /** @param {MouseEvent} event */
    runAt(event) {
        const { left, right } = this.plot;
        const share = (this.plot.xOf(event) - left) / (right - left);
        const run = this.first + Math.floor(share * (this.runs.length - this.first));
        return clamp(run, this.first, this.runs.length - 1);
    }

    /** @param {PointerEvent} event @param {HTMLElement} tooltip */
    point(event, tooltip) {
        const index = this.runAt(event);
        const run = this.runs[index];
        const lines = [
            element("b", {}, formatValue(this.series.values[index], this.unit)),
            `${dayOf(run.ms)} · ${shortCommit(run.commit) ?? "no commit"}`,
            element("small", {}, run.fault ?? run.name),
        ];
        tooltip.replaceChildren(...lines.map((line) => element("div", {}, line)));
        tooltip.hidden = false;
        const x = clamp(event.clientX + 14, 0, innerWidth - tooltip.offsetWidth);
        const y = clamp(event.clientY + 14, 0, innerHeight - tooltip.offsetHeight);
        tooltip.style.translate = `${x}px ${y}px`;
        this.plot.element.style.cursor = run.report ? "pointer" : "default";
        this.cursor?.setAttribute("d", `M${this.xOf(index)} ${this.plot.top}V${this.plot.bottom}`);
    }

    /** Draws the axis, and gives the height of a value. @param {number[]} values */
    drawAxis(values) {
        const { plot, unit } = this;
        const low = values.reduce((a, b) => Math.min(a, b));
        const high = values.reduce((a, b) => Math.max(a, b));
        const margin = Math.max(LEAST_SPAN * Math.abs(high) - (high - low), 0) / 2;
        const step = roundTicks(high - low + 2 * margin, unit, 3)[1];
        const start = Math.floor((low - margin) / step);
        const end = Math.max(Math.ceil((high + margin) / step), start + 1);
        /** @param {number} value */
        const yOf = (value) =>
            plot.bottom - ((value / step - start) / (end - start)) * (plot.bottom - plot.top);
        for (let tick = start; tick <= end; tick++)
            plot.addRow(yOf(tick * step), tickLabel(tick * step, unit));
        return yOf;
    }

    draw() {
        const { plot, first, runs } = this;
        const shown = this.series.values.slice(first);
        const known = /** @type {number[]} */ (shown.filter((value) => value !== null));
        if (!plot.clear() || !known.length) return;
        const yOf = this.drawAxis(known);
        const columns = Math.min(shown.length, 3);
        for (let i = 0; i < columns; i++) {
            const run = first + Math.round((i * (shown.length - 1)) / Math.max(columns - 1, 1));
            plot.addColumn(this.xOf(run), dayOf(runs[run].ms));
        }
        /** @type {[number, number][]} */
        const points = shown.flatMap((value, i) =>
            value === null ? [] : [[this.xOf(first + i), yOf(value)]],
        );
        plot.addLine(points, "var(--series-2)");
        if (points.length <= MOST_DOTS)
            plot.add("path", { class: "dots", d: points.map(([x, y]) => `M${x} ${y}h0`).join("") });
        this.series.spans.forEach(([from, at, to], i) => {
            const { before, after, tone } = this.levels[i];
            const [start, middle, end] = [from, at, to].map((run) => this.xOf(run - 0.5));
            const height = (/** @type {number} */ level) => clamp(yOf(level), 0, plot.bottom);
            if (to > first)
                plot.add("path", {
                    class: `level ${tone}`,
                    d: `M${middle} ${height(after)}H${end}`,
                });
            if (at <= first) return;
            if (this.series.spans[i - 1]?.[1] !== from)
                plot.add("path", { class: "level", d: `M${start} ${height(before)}H${middle}` });
            plot.add("path", {
                class: `onset ${tone}`,
                d: `M${middle} ${plot.top}V${plot.bottom}`,
            });
        });
        this.cursor = plot.add("path", { class: "cursor" });
    }
}
