/* Latency by percentile. Both axes are logarithmic, so that the tail has as much room as the bulk. */
import { clamp, element, swatch } from "./dom.js";
import { Tooltip } from "./flame-details.js";
import { Plot, tickLabel } from "./plot.js";
import { formatClock } from "./run-clock.js";
import { counted, dataTable, formatValue, remark, section } from "./run-parts.js";
/** @import { Report } from "./run-page.js" */

/**
 * @typedef {object} LatencyCurve
 * @property {string} role
 * @property {number} count
 * @property {number} start_ms
 * @property {number} end_ms
 * @property {number} resolution the unit that the load recorded in
 * @property {number[][]} points percentiles, rising to 100, and their seconds
 */

const TABLE_PERCENTILES = [50, 90, 99, 99.9, 99.99, 100];

/** 2 for the 99th. @param {number} percentile */
const ninesOf = (percentile) => Math.log10(100 / (100 - percentile));

/** @param {number} percentile */
const percentileName = (percentile) =>
    percentile === 100 ? "max" : `p${Number(percentile.toFixed(Math.ceil(ninesOf(percentile))))}`;

/** @param {LatencyCurve} curve @param {number} percentile */
function latencyAt({ points, resolution }, percentile) {
    const seconds = points.find(([at]) => at >= percentile - 1e-9)?.[1];
    return seconds === 0
        ? `< ${tickLabel(resolution, "seconds")}`
        : formatValue(seconds, "seconds");
}

/** Logarithms of round values that enclose two others. @param {number} low @param {number} high */
function logTicks(low, high) {
    const steps = (high - low > 3 ? [1] : [1, 2, 5]).map(Math.log10);
    const ticks = [];
    for (let decade = Math.floor(low); decade <= high + 1; decade++)
        ticks.push(...steps.map((step) => decade + step));
    return ticks.slice(
        ticks.findLastIndex((tick) => tick <= low),
        ticks.findIndex((tick) => tick > high) + 1,
    );
}

/** @param {LatencyCurve[]} curves @param {Report["colorOf"]} colorOf */
function latencyChart(curves, colorOf) {
    const nines = Math.max(2, ...curves.map(({ count }) => Math.log10(count)));
    const values = curves.flatMap(({ points, resolution }) =>
        points.map(([, seconds]) => Math.log10(seconds || resolution)),
    );
    const ticks = logTicks(Math.min(...values), Math.max(...values));
    const [low, high] = [ticks[0], ticks[ticks.length - 1]];
    const plot = new Plot("Latency by percentile", () => {
        if (!plot.clear()) return;
        const { left, right, top, bottom } = plot;
        const x = (/** @type {number} */ at) => left + (at / nines) * (right - left);
        const y = (/** @type {number} */ at) =>
            bottom - ((at - low) / (high - low)) * (bottom - top);
        for (const at of ticks) plot.addRow(y(at), tickLabel(10 ** at, "seconds"));
        plot.addColumn(x(ninesOf(50)), "p50");
        for (let at = 1; at <= nines; at += right - left < 60 * nines ? 2 : 1)
            plot.addColumn(x(at), percentileName(100 - 100 / 10 ** at));
        for (const { role, points, count, resolution } of curves)
            plot.addLine(
                points.map(([percentile, seconds]) => [
                    x(Math.min(ninesOf(percentile), Math.log10(count))),
                    y(Math.log10(seconds || resolution)),
                ]),
                colorOf(role),
            );
    });
    const tooltip = new Tooltip();
    plot.element.onpointerleave = () => tooltip.hide();
    plot.element.onpointermove = (event) => {
        const at = clamp((plot.xOf(event) - plot.left) / (plot.right - plot.left), 0, 1) * nines;
        const readings = curves.flatMap((curve) => {
            const percentile = curve.points.find(([each]) => ninesOf(each) >= at)?.[0] ?? 100;
            return [
                swatch(colorOf(curve.role), `${curve.role}, ${percentileName(percentile)}`),
                element("b", {}, latencyAt(curve, percentile)),
            ];
        });
        tooltip.show(event, element("div", { class: "readings" }, ...readings));
    };
    return element("figure", { class: "latency-chart" }, plot.element, tooltip.element);
}

/** @param {Report} report */
export function latencySection({ latency, roles, metrics, colorOf, clock }) {
    const gaps = roles
        .filter(({ name, hasLatency }) => hasLatency && !latency.some(({ role }) => role === name))
        .map(({ name }) => remark(`${name}: ${metrics[`${name}.latency.p99`]?.reason}`));
    if (!latency.length) {
        const lead = gaps.length ? "" : "The run has no latency log.";
        return section("latency", "Latency", lead, ...gaps);
    }
    const figures = dataTable(
        ["Percentile", ...latency.map(({ role }) => `>${role}`)],
        TABLE_PERCENTILES.map((percentile) => [
            percentileName(percentile),
            ...latency.map((curve) => latencyAt(curve, percentile)),
        ]),
    );
    const spans = latency.map(({ role, count, start_ms, end_ms }) => {
        const [from, to] = [start_ms, end_ms].map((ms) => formatClock(ms - clock.zeroMs));
        const text = `: ${counted(count, "message")} from ${from} to ${to}`;
        return remark(swatch(colorOf(role), role), text);
    });
    return section(
        "latency",
        "Latency",
        "By percentile, from the load's histogram intervals that lie wholly inside the window.",
        element(
            "div",
            { class: "columns" },
            latencyChart(latency, colorOf),
            element("div", {}, figures, ...spans, ...gaps),
        ),
    );
}
