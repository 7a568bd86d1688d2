/* The sortable table of methods. Only the rows on the screen exist as elements. */
import { clamp, element, isNotShortcut } from "./dom.js";
import { methodNameStart, shortNameStart } from "./flame-colors.js";
import { formatChange, formatShare, formatWeight } from "./units.js";
/** @import { FlameModel } from "./flame-model.js" */

const TABLE_ROW_HEIGHT = 38;
/** Browsers cannot scroll an element much taller than this many rows. */
const MOST_ROWS = 200000;
const COLUMN_LABELS = { name: "Method", self: "Self", total: "Total", change: "Change" };

/** @typedef {keyof typeof COLUMN_LABELS} Column */

export class MethodTable {
    #head = element("div", { class: "method-row head", role: "row" });
    #rows = element("div", { class: "method-rows" });
    #scroller = element("div", { class: "method-scroller", role: "rowgroup" }, this.#rows);
    /** @type {FlameModel | undefined} */
    #model;
    /** @type {number[]} */
    #order = [];
    /** @type {unknown[]} what `#order` was made from */
    #orderedBy = [];
    #selected = 0;

    /**
     * @param {(method: number) => void} picked
     * @param {(sort: string) => void} sorted gets a column, after "-" for the reverse of its usual order
     */
    constructor(picked, sorted) {
        this.picked = picked;
        this.sorted = sorted;
        const attributes = { class: "method-table", role: "table", "aria-label": "Methods" };
        this.element = element("div", attributes, this.#head, this.#scroller);
        this.#scroller.tabIndex = 0;
        this.#scroller.onscroll = () => this.#drawRows();
        this.#scroller.onkeydown = (event) => this.#key(event);
        new ResizeObserver(() => this.#drawRows()).observe(this.#scroller);
    }

    /** @param {FlameModel} model @param {string} sort @param {number} selected */
    show(model, sort, selected) {
        const orderedBy = [model, model.search, sort];
        this.#model = model;
        if (orderedBy.some((part, i) => part !== this.#orderedBy[i])) {
            this.#orderedBy = orderedBy;
            this.#sort(model, sort);
            this.#scroller.scrollTop = 0;
        }
        const isNew = selected !== this.#selected;
        this.#selected = selected;
        if (isNew) this.#reveal(this.#order.indexOf(selected));
        this.#drawRows();
    }

    /** @param {FlameModel} model @returns {Column[]} */
    #columns(model) {
        return ["name", "self", model.baseline ? "change" : "total"];
    }

    /** @param {FlameModel} model @param {string} sort */
    #sort(model, sort) {
        const { names } = model.table;
        const columns = this.#columns(model);
        const column = columns.find((name) => name === sort.replace("-", "")) ?? "self";
        const isReversed = sort.startsWith("-");
        const { total } = model.methods;
        const values =
            column === "change"
                ? model.selfChanges()
                : model.methods[column === "self" ? column : "total"];
        this.#order = model.listedMethods();
        if (column === "name") this.#order.sort((a, b) => (names[a] < names[b] ? -1 : 1));
        else this.#order.sort((a, b) => values[b] - values[a] || total[b] - total[a]);
        if (isReversed) this.#order.reverse();
        this.#order.length = Math.min(this.#order.length, MOST_ROWS);
        this.#rows.style.height = `${this.#order.length * TABLE_ROW_HEIGHT}px`;

        const direction = (column === "name") === isReversed ? "descending" : "ascending";
        const hadFocus = this.#head.contains(document.activeElement);
        const headings = columns.map((name) => {
            const click = () => this.sorted(name === column && !isReversed ? `-${name}` : name);
            const attributes = {
                role: "columnheader",
                "aria-sort": name === column ? direction : "none",
            };
            return element("div", attributes, element("button", { click }, COLUMN_LABELS[name]));
        });
        this.#head.replaceChildren(...headings);
        if (hadFocus) headings[columns.indexOf(column)].querySelector("button")?.focus();
    }

    /** @param {number} row */
    #reveal(row) {
        const top = row * TABLE_ROW_HEIGHT;
        const { scrollTop, clientHeight } = this.#scroller;
        if (row >= 0)
            this.#scroller.scrollTop = clamp(scrollTop, top + TABLE_ROW_HEIGHT - clientHeight, top);
    }

    #drawRows() {
        const model = this.#model;
        if (!model) return;
        const first = Math.floor(this.#scroller.scrollTop / TABLE_ROW_HEIGHT);
        const count = Math.ceil(this.#scroller.clientHeight / TABLE_ROW_HEIGHT) + 1;
        const methods = this.#order.slice(first, first + count);
        this.#rows.style.paddingTop = `${first * TABLE_ROW_HEIGHT}px`;
        this.#rows.replaceChildren(...methods.map((method) => this.#row(model, method)));
    }

    /** @param {FlameModel} model @param {number} method */
    #row(model, method) {
        const name = model.table.names[method];
        const [start, methodStart] = [shortNameStart(name), methodNameStart(name)];
        const { self, total, kind } = model.methods;
        /** @type {(main: Node | string, detail: string, style: string) => HTMLElement} */
        const cell = (main, detail, style) =>
            element(
                "div",
                { role: "cell", style },
                element("div", {}, main),
                element("small", {}, detail),
            );
        /** @param {number} weight */
        const figure = (weight) => {
            const bar = `--share: ${(100 * weight) / model.total}%`;
            return cell(formatShare(weight, model.total), formatWeight(weight, model.measure), bar);
        };
        const row = element(
            "div",
            { class: "method-row", role: "row", title: name, click: () => this.picked(method) },
            cell(
                element(
                    "div",
                    { class: "method-name" },
                    element("span", {}, name.slice(start, methodStart)),
                    element("span", {}, name.slice(methodStart)),
                ),
                name.slice(0, Math.max(0, start - 1)) || model.kindLabel(kind[method]),
                `--color: ${model.methodColor(method)}`,
            ),
            figure(self[method]),
            model.baseline
                ? cell(formatChange(model.selfChanges()[method], model.measure), "", "")
                : figure(total[method]),
        );
        row.style.height = `${TABLE_ROW_HEIGHT}px`;
        if (method === this.#selected) row.ariaCurrent = "true";
        return row;
    }

    /** @param {KeyboardEvent} event */
    #key(event) {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (!step || isNotShortcut(event) || !this.#order.length) return;
        event.preventDefault();
        const row = this.#order.indexOf(this.#selected) + step;
        this.picked(this.#order[clamp(row, 0, this.#order.length - 1)]);
    }
}
