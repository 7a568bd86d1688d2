/* Makes pages with the built program and opens them in the Chromium on PATH. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @param {string} relative */
export const sourcePath = (relative) =>
    fileURLToPath(new URL(`../../${relative}`, import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "pprof-cluster-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
let scratchCount = 0;

/** A new path in a folder that is removed at exit. @param {string} name @param {string | Buffer} [contents] */
export function scratchFile(name, contents) {
    const path = join(scratch, `${++scratchCount}-${name}`);
    if (contents !== undefined) writeFileSync(path, contents);
    return path;
}

/** Returns the output's address. @param {string} output its name @param {string[]} words */
export function convert(output, ...words) {
    const path = scratchFile(output);
    execFileSync(sourcePath("build/pprof-cluster"), ["convert", ...words, path], { stdio: "pipe" });
    return pathToFileURL(path).href;
}

export function launchBrowser() {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
    return chromium.launch({ executablePath: executablePath.trim(), args: ["--disable-gpu"] });
}

/** 2023-11-14 22:13:20 UTC */
export const START_MS = 1700000000000;

/** Big-endian. @param {number} size in bytes @param {number} value */
export const numberBytes = (size, value) =>
    Buffer.from(value.toString(16).padStart(2 * size, "0"), "hex");

/**
 * An honest-profiler log, the simplest input with times. Each stack is one method of the class App.
 * @param {{ms: number, method: string}[]} samples
 */
export function honestLog(samples) {
    /** @param {string} value */
    const text = (value) => [numberBytes(4, value.length), Buffer.from(value)];
    const ids = new Map(
        [...new Set(samples.map(({ method }) => method))].map((name, i) => [name, i + 1]),
    );
    const methods = [...ids].flatMap(([name, id]) => [
        numberBytes(1, 3),
        numberBytes(8, id),
        ...["App.java", "LApp;", name].flatMap(text),
    ]);
    const traces = samples.flatMap(
        ({ ms, method }) =>
        [[1, 11], [4, 1], [8, 1], [8, Math.floor(ms / 1000)], [8, (ms % 1000) * 1e6], [1, 2], [4, 0], [8, ids.get(method) ?? 0]].map(([size, value]) => numberBytes(size, value)), // prettier-ignore
    );
    return Buffer.concat([...methods, ...traces]);
}
