/* Uses a flame graph as a person does: by what is drawn, the pointer and the keys. */
import assert from "node:assert/strict";
import { after } from "node:test";
import { launchBrowser } from "./support.js";
/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @import { TestContext } from "node:test" */

const browser = await launchBrowser();
after(() => browser.close());

/** Runs in the page: notes on each canvas the labels of its latest drawing. */
function recordLabels() {
    const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
    /** @param {Parameters<typeof clearRect>} area */
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
        Object(this.canvas).labels = [];
        clearRect.apply(this, area);
    };
    /** @param {string} text @param {number} x @param {number} y */
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        Object(this.canvas).labels.push({ text, x, y });
        fillText.call(this, text, x, y);
    };
}

export class FlameDriver {
    /** @param {Page} page */
    constructor(page) {
        this.page = page;
    }

    /** @param {number} pane @returns {Promise<{text: string, x: number, y: number}[]>} */
    async drawn(pane = 0) {
        await this.page.evaluate(
            () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
        );
        return this.#canvas(pane).evaluate((canvas) => Object(canvas).labels ?? []);
    }

    /** Sorted. @param {number} pane */
    async labels(pane = 0) {
        return (await this.drawn(pane)).map(({ text }) => text).sort();
    }

    /** @param {number} pane */
    #canvas(pane) {
        return this.page.locator(".flame-pane canvas").nth(pane);
    }

    /** The leftmost label with a text, nearest the top. @param {string} text @param {number} pane */
    async find(text, pane = 0) {
        const labels = (await this.drawn(pane)).filter((label) => label.text === text);
        assert.ok(labels.length, `no frame is labelled ${text}`);
        return labels.sort((a, b) => a.x - b.x || a.y - b.y)[0];
    }

    /** Returns the tooltip's text on one line. @param {string} text @param {number} pane */
    async hover(text, pane = 0) {
        const { x, y } = await this.find(text, pane);
        const bounds = await this.#canvas(pane).boundingBox();
        assert.ok(bounds);
        await this.page.mouse.move(bounds.x + x + 2, bounds.y + y - 4);
        return this.text(".flame-graph .tooltip");
    }

    /** @param {string} text @param {number} pane */
    async click(text, pane = 0) {
        await this.hover(text, pane);
        await this.page.mouse.down();
        await this.page.mouse.up();
    }

    /** The colour of the frame with a label. @param {string} text */
    async color(text) {
        return this.#canvas(0).evaluate(
            (canvas, { x, y }) => {
                const context = /** @type {HTMLCanvasElement} */ (canvas).getContext("2d");
                const pixel = context?.getImageData(x + 2, y - 13, 1, 1).data.slice(0, 3) ?? [];
                return `#${[...pixel].map((value) => value.toString(16).padStart(2, "0")).join("")}`;
            },
            await this.find(text),
        );
    }

    /** @param {string[]} keys */
    async press(...keys) {
        for (const key of keys) await this.page.keyboard.press(key);
    }

    /** Returns what is said of the matches. @param {string} text */
    async search(text) {
        await this.page.getByRole("searchbox").fill(text);
        return this.text(".flame-matches");
    }

    /** @param {string} selector */
    async text(selector) {
        return (await this.page.locator(selector).innerText()).replace(/\s+/g, " ").trim();
    }

    address() {
        return this.page.evaluate(() => location.href);
    }

    selected() {
        return this.text(".flame-details .frame-name");
    }

    /** Each as "NAME SELF TOTAL", in shares. */
    async tableRows() {
        await this.drawn();
        return this.page
            .locator(".method-rows .method-row")
            .evaluateAll((rows) =>
                rows.map((row) =>
                    [...row.children].map((cell) => cell.firstChild?.textContent).join(" "),
                ),
            );
    }
}

/**
 * Opens a page. The test fails if the page throws, logs an error, opens a dialog or loads anything.
 * @param {TestContext} test @param {string} url @param {BrowserContextOptions} options
 */
export async function openPage(test, url, options = {}) {
    const page = await browser.newPage({
        viewport: { width: 1200, height: 700 },
        reducedMotion: "reduce",
        ...options,
    });
    page.setDefaultTimeout(20000);
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(String(error.stack)));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("dialog", (dialog) => dialog.dismiss().then(() => problems.push("a dialog")));
    page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
    test.after(async () => {
        await page.close();
        assert.deepEqual(problems, []);
    });
    await page.addInitScript(recordLabels);
    await page.goto(url);
    await page.locator(".flame-pane, svg, #summary, #verdict").first().waitFor();
    return new FlameDriver(page);
}
