import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { openPage } from "./flame-driver.js";
import { scratchFile, sourcePath } from "./support.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";

/** Three files a side. "noisy" differs more on average than it can be shown to. */
function makePage() {
    const side = (/** @type {(run: number) => string} */ stacks) =>
        [0, 1, 2].map((run) =>
            scratchFile("run.collapsed", `main;steady ${4000 + 9 * run}\n${stacks(run)}`),
        );
    const base = side(
        (run) =>
            `main;read 900\nmain;read;removed 1500\nmain;write 900\nmain;noisy ${[700, 1000, 700][run]}\n`,
    );
    const changed = side(
        (run) =>
            `main;read 900\nmain;write 900\nmain;write;added 2000\nmain;write;${HOSTILE} 300\nmain;noisy ${[700, 800, 1400][run]}\n`,
    );
    const path = scratchFile("comparison.html");
    const words = ["diff", "--base", ...base, "--new", ...changed, "--html", path];
    assert.equal(spawnSync(sourcePath("build/pprof-cluster"), words).status, 1);
    return pathToFileURL(path).href;
}

const url = makePage();

test("the page leads with the verdict and the culprit, and names stay text", async (t) => {
    const driver = await openPage(t, url);
    assert.match(
        await driver.text(".verdict"),
        /^Regression CPU samples \+.* 2,000 samples in added/,
    );
    assert.ok((await driver.text("#verdict")).includes(HOSTILE));
    assert.match(await driver.text("#verdict"), /Cheaper .* removed .*−1,500/);
});

test("only frames with evidence have a colour, and removed ones are drawn", async (t) => {
    const driver = await openPage(t, url);
    await driver.page.locator(".difference-graph").scrollIntoViewIfNeeded();
    assert.equal(await driver.color("added"), "#ee8248");
    assert.equal(await driver.color("removed"), "#5b9fe3");
    assert.equal(await driver.color("noisy"), "#e9e9e6");
    assert.equal(await driver.color("steady"), "#e9e9e6");
    assert.match(await driver.hover("removed"), /Change −100\.0% −1,500 Base 1,500 New 0/);

    await driver.page.getByRole("button", { name: "New", exact: true }).click();
    assert.ok(!(await driver.labels()).includes("removed"));
    await driver.page.getByRole("button", { name: "Show" }).first().click();
    assert.deepEqual(await driver.labels(), ["added", "main", "write"]);
});
