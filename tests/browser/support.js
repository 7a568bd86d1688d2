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
