/* Each role's hottest methods, as what they cost a message. */
import { element } from "./dom.js";
import { frameName } from "./flame-details.js";
import { Choice, counted, dataTable, formatValue, remark, section, withBar } from "./run-parts.js";
/** @import { RunFlames } from "./run-flames.js" */
/** @import { Report } from "./run-page.js" */

/**
 * @typedef {{name: string, self: number, total: number}} HotRow shares of the view
 * @typedef {{samples: number, value: number | null, by: Record<string, HotRow[]>}} HotView
 * @typedef {{role: string, cpu: HotView | null, alloc: HotView | null}} HotRole
 */

/** @type {Record<string, string>} */
const GROUPING_LABELS = {
    method: "Method",
    site: "Caller outside the JDK",
    package: "Package",
    type: "Class",
    pool: "Thread pool",
};

/** @param {Report} report @param {RunFlames} flames @param {HotRole} hot @param {"cpu" | "alloc"} view */
function hotPanel({ costOf, colorOf }, flames, { role, ...views }, view) {
    const title = view === "cpu" ? "CPU time" : "Allocated";
    const data = views[view];
    if (!data) return element("div", {}, element("h3", {}, title), remark("No samples."));
    const unit = view === "cpu" ? "seconds" : "bytes";
    const cost = costOf(view, "role", role);
    const whole = cost ?? data.value;
    const amount = (/** @type {number} */ share) => formatValue(whole && share * whole, unit);
    const host = element("div");
    /** @param {string} by */
    const show = (by) => {
        const rows = data.by[by];
        const hasTotals = rows.some((row) => row.total > row.self);
        const open = (/** @type {string} */ name) => {
            const click = () => flames.reveal(view, role, name);
            const attributes = { type: "button", class: "link", title: name, click };
            return element("button", attributes, frameName(name));
        };
        const cells = rows.map(({ name, self, total }) => [
            by === "method" || by === "site" ? open(name) : frameName(name),
            withBar(amount(self), self / rows[0].self, colorOf(role)),
            formatValue(self, "share"),
            ...(hasTotals ? [amount(total)] : []),
        ]);
        const headings = [GROUPING_LABELS[by], ">Self", ">Share", ...(hasTotals ? [">Total"] : [])];
        host.replaceChildren(dataTable(headings, cells));
    };
    /** @type {[string, string][]} */
    const groupings = Object.keys(data.by).map((by) => [by, GROUPING_LABELS[by].split(" ")[0]]);
    const choice = new Choice(`Group ${title} by`, groupings, show);
    show(choice.value);
    const basis = `${amount(1)} ${cost ? "per message" : "in all"}, from ${counted(data.samples, "sample")}`;
    const heading = element("h3", {}, title, " ", element("small", {}, basis));
    return element(
        "div",
        { class: `hot ${view}` },
        element("div", { class: "controls" }, heading, choice.element),
        host,
    );
}

/** @param {Report} report @param {RunFlames} flames */
export function hotMethodsSection(report, flames) {
    const cost = (/** @type {HotRole} */ hot) => report.costOf("cpu", "role", hot.role) ?? 0;
    const roles = report.hot.toSorted((a, b) => cost(b) - cost(a));
    const panels = element("div", { class: "columns" });
    /** @param {string} role */
    const show = (role) => {
        const hot = roles.find((each) => each.role === role) ?? roles[0];
        panels.replaceChildren(
            hotPanel(report, flames, hot, "cpu"),
            hotPanel(report, flames, hot, "alloc"),
        );
    };
    const choice = new Choice(
        "Role",
        roles.map(({ role }) => [role, role]),
        show,
    );
    show(choice.value);
    return section(
        "methods",
        "Hot methods",
        "A role's measured cost, divided as its samples are. Click a method for its callers and callees.",
        element("div", { class: "controls" }, choice.element),
        panels,
    );
}
