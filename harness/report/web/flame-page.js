/* The page that `convert` and `flamegraphs` write: one flame graph, under a heatmap if the samples
 * have times. */
import { button, element, pageData, toggleTheme } from "./dom.js";
import { DEFAULT_VIEW, FlameGraph } from "./flame-graph.js";
import { Heatmap } from "./heatmap.js";
import { Samples, StackTable, weighSamples } from "./stack-table.js";
import { describeWeight } from "./units.js";
import { ViewLink } from "./view-link.js";

const data = await pageData("profile");
const table = new StackTable(await pageData("stacks"));
const samples = new Samples(table, data.samples);
const before = data.baseline && weighSamples([new Samples(table, data.baseline)]).self;
const baseline =
    before &&
    table.accumulate(before.map((/** @type {number} */ weight) => weight * data.baselineScale));

const summary = element("p");
const copyLink = button("Copy link", "Copy an address that restores this view", async () => {
    await navigator.clipboard.writeText(location.href);
    copyLink.textContent = "Copied";
    setTimeout(() => (copyLink.textContent = "Copy link"), 1500);
});
// Browsers offer no clipboard to a page served over plain HTTP.
copyLink.hidden = !navigator.clipboard;
const theme = button("Theme", "Light or dark (d)", toggleTheme);
const main = element("main");
document.body.classList.add("flame-page");
document.body.append(
    element("header", {}, element("h1", {}, document.title), summary, copyLink, theme),
    main,
);

const heatmap = samples.tickMs ? new Heatmap(main, samples, data.measure, data.originMs) : null;
const graph = new FlameGraph(main);
const defaults = { ...DEFAULT_VIEW, table: innerWidth >= 1400, ...data.view, time: "" };
const link = new ViewLink(defaults, ["mode", "method", "zoom", "time"], restore);

function showRange() {
    const weights = weighSamples([samples], ...(heatmap?.range ?? []));
    graph.setData({ table, weights, measure: data.measure, baseline });
    summary.textContent = [
        describeWeight(weights.total[0], data.measure),
        baseline && `against ${describeWeight(baseline.total[0], data.measure)}`,
        data.source,
    ]
        .filter(Boolean)
        .join(" · ");
}

/** @param {typeof defaults} view */
function restore({ time, ...view }) {
    const times = /^(\d{1,12})-(\d{1,12})$/.exec(time);
    const isOtherTime = time !== (heatmap?.range?.join("-") ?? "");
    heatmap?.setRange(times && [Number(times[1]), Number(times[2])]);
    if (!graph.model) graph.setView(view);
    if (!graph.model || isOtherTime) showRange();
    if (Object.keys(view).some((name) => view[name] !== Object(graph.view)[name]))
        graph.setView(view);
    heatmap?.setFilter(graph.model?.search?.stacks);
}

function save() {
    heatmap?.setFilter(graph.model?.search?.stacks);
    link.write({ ...graph.view, time: heatmap?.range?.join("-") ?? "" });
}

graph.addEventListener("viewchange", save);
heatmap?.addEventListener("rangechange", () => {
    showRange();
    save();
});
document.addEventListener("keydown", (event) => graph.controls.handleKey(event));
restore(link.read());
graph.focus();
