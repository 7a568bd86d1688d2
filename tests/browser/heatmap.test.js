import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { openPage } from "./flame-driver.js";
import { START_MS, convert, honestLog, scratchFile, sourcePath } from "./support.js";
/** @import { FlameDriver } from "./flame-driver.js" */

/**
 * A sample at each step, in `App.early` for the first 40% of them and then in `App.late`.
 * @param {number} count @param {number} stepMs
 */
function timedLog(count, stepMs) {
    const samples = Array.from({ length: count }, (_, i) => ({
        ms: START_MS + i * stepMs,
        method: i < 0.4 * count ? "early" : "late",
    }));
    return scratchFile("app.hpl", honestLog(samples));
}

const url = convert("heatmap.html", "-o", "heatmap", timedLog(1000, 10));

/** From the top of one column of ten to the bottom of another. @param {FlameDriver} graph @param {number} from @param {number} to */
async function dragColumns({ page }, from, to) {
    const bounds = await page.locator(".heatmap canvas").boundingBox();
    assert.ok(bounds);
    /** @param {number} column */
    const x = (column) => bounds.x + 52 + ((bounds.width - 52) * (column + 0.5)) / 10;
    await page.mouse.move(x(from), bounds.y + 1);
    await page.mouse.down();
    await page.mouse.move(x(to), bounds.y + bounds.height - 1, { steps: 3 });
    await page.mouse.up();
}

test("dragging over a time shows its flame graph, and the address restores it", async (t) => {
    const graph = await openPage(t, url);
    assert.match(await graph.hover("App.early"), /40.0% 4.00 s \(400 samples\)/);
    await dragColumns(graph, 3, 6);
    assert.match(await graph.text(".heatmap-bar"), /^0:03 to 0:07 \(4.00 s\)/);
    assert.match(await graph.hover("App.early"), /25.0% 1.00 s \(100 samples\)/);

    const restored = await openPage(t, await graph.address());
    assert.match(await restored.hover("App.late"), /75.0% 3.00 s \(300 samples\)/);
    await restored.page.getByRole("button", { name: "Whole recording" }).click();
    assert.match(await restored.text("header"), /1,000 samples/);
});

test("the zoom stays on its frame when the time changes", async (t) => {
    const graph = await openPage(t, url);
    await graph.click("App.late");
    await dragColumns(graph, 2, 4);
    assert.deepEqual(await graph.labels(), ["App.late", "all"]);
    assert.match(await graph.hover("App.late"), /33.3%/);
    await graph.page.goBack();
    assert.deepEqual(await graph.labels(), ["App.late", "all"]);
    assert.match(await graph.hover("App.late"), /60.0%/);
});

test("keys select a time, and a search leaves only its samples in the heatmap", async (t) => {
    const graph = await openPage(t, url);
    const heatmap = graph.page.locator(".heatmap canvas");
    await heatmap.focus();
    await graph.press("ArrowRight", "Shift+ArrowRight", "Shift+ArrowDown");
    assert.match(await graph.text("header"), /104 samples/);
    await heatmap.hover({ position: { x: 60, y: 1 } });
    assert.match(await graph.text(".heatmap .tooltip"), /\(2 samples\) 0:00 · 2023-11-14T22:13:20/);
    await graph.search("late");
    await heatmap.hover({ position: { x: 61, y: 1 } });
    assert.match(await graph.text(".heatmap .tooltip"), /\(0 samples\)/);
});

test("a long recording fits the width and can be magnified", async (t) => {
    const long = convert("long.html", "-o", "heatmap", timedLog(3600, 10000));
    const graph = await openPage(t, `${long}#time=7200000-7260000`);
    assert.match(await graph.text(".heatmap-bar"), /^2:00:00 to 2:01:00/);
    await graph.page.getByRole("button", { name: "Magnify" }).click();
    await graph.page.locator(".heatmap canvas").hover({ position: { x: 54, y: 4 } });
    assert.match(await graph.text(".heatmap .tooltip"), /2:00:00.020/);
});

const broker = sourcePath("../shared/data/pulsar/broker-4.0.8-jdk17.jfr");
const skip = !existsSync(broker) && "../shared is absent";

test("a time of a real recording weighs what jfrconv finds in it", { skip }, async (t) => {
    const page = convert("broker.html", "-o", "heatmap", "--alloc", "--total", broker);
    const originMs = Number(/"originMs":(\d+)/.exec(readFileSync(new URL(page), "utf8"))?.[1]);
    const collapsed = scratchFile("range.collapsed");
    const range = ["--from", String(originMs + 10000), "--to", String(originMs + 30000)];
    const jfrconv = ["-jar", sourcePath("build/tools/jfr-converter.jar"), "--alloc", "--total"];
    execFileSync("java", [...jfrconv, ...range, broker, collapsed]);
    const weights = readFileSync(collapsed, "utf8").match(/\d+$/gm) ?? [];
    const mebibytes = weights.reduce((sum, weight) => sum + Number(weight), 0) / 2 ** 20;

    const graph = await openPage(t, `${page}#time=10000-30000`);
    assert.match(await graph.hover("all"), new RegExp(` ${mebibytes.toPrecision(3)} MiB`));
});
