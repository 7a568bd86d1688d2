/* A run directory of round numbers. The load starts at -10 s, and the window is the 20 s from
 * START_MS, with 1,000 messages a second. */
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { START_MS, honestLog, numberBytes, scratchFile, sourcePath } from "./support.js";

/** @type {Record<string, {role: string, cores: number}>} */
const NODES = {
    "front-1": { role: "front", cores: 0.4 },
    "store-1": { role: "store", cores: 0.15 },
    "store-2": { role: "store", cores: 0.05 },
    "sender-1": { role: "sender", cores: 0.1 },
};

/** @param {number} seconds from the window's start */
const at = (seconds) => START_MS + seconds * 1000;

/** 100 samples a second. @param {[number, number, string][]} stretches from, to and the method */
export function profileOf(...stretches) {
    return honestLog(
        stretches.flatMap(([from, to, method]) =>
            Array.from({ length: (to - from) * 100 }, (_, i) => ({
                ms: at(from) + 5 + i * 10,
                method,
            })),
        ),
    );
}

/** One interval in HdrHistogram's V2 encoding: 60 values of 1, 38 of 2 and 2 of 9. */
function latencyLog() {
    const counts = Buffer.from([0, 60, 38, 0, 0, 0, 0, 0, 0, 2].map((count) => 2 * count));
    const sizes = [0x1c849313, counts.length, 0, 3].map((value) => numberBytes(4, value));
    const range = [numberBytes(8, 1), numberBytes(8, 1000), Buffer.from("3ff0000000000000", "hex")];
    const packed = deflateSync(Buffer.concat([...sizes, ...range, counts]));
    const whole = Buffer.concat([
        numberBytes(4, 0x1c849314),
        numberBytes(4, packed.length),
        packed,
    ]);
    return `${at(2) / 1000}.000,10.000,9.000,${whole.toString("base64")}\n`;
}

function series() {
    const rows = [];
    for (let second = -15; second <= 22; second++) {
        const [t_ms, age] = [at(second), second + 15];
        for (const [node, { cores }] of Object.entries(NODES))
            rows.push({ t_ms, kind: "node", node, values: { cpu_s: cores * age, throttled_s: 0 } });
        rows.push({ t_ms, kind: "host", values: { busy_s: age, idle_s: 3 * age, steal_s: 0 } });
        const values = { taken: 1000 * Math.max(second + 10, 0) };
        rows.push({ t_ms, kind: "log", node: "front-1", values });
    }
    return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** @param {string} name @param {string[]} nodes */
const listed = (name, ...nodes) =>
    nodes.map((node) => ({ role: NODES[node].role, node, path: `nodes/${node}/${name}` }));

const MANIFEST = {
    format: 1,
    status: "complete",
    name: "made",
    commit: "0123456789abcdef0123456789abcdef01234567",
    started_ms: at(-16),
    ended_ms: at(23),
    window: { start_ms: at(0), end_ms: at(20) },
    warmup: { load_start_ms: at(-10), seconds: 10, settled: true },
    nodes: Object.entries(NODES).map(([node, { role }]) => ({
        node,
        role,
        kind: role === "sender" ? "load" : "service",
        profiled: role !== "sender",
        launched_ms: at(-15),
        ready_ms: at(-12),
    })),
    recordings: listed("cpu.hpl", "front-1", "store-1", "store-2"),
    output_logs: listed("output.log", "store-1", "store-2"),
    gc_logs: listed("gc.log", "front-1"),
    latency_logs: [{ ...listed("latency.hlog", "sender-1")[0], unit: "ms" }],
    work: { messages: "front.taken", rate: 1000 },
    series: [{ role: "front", name: "taken", kind: "counter", unit: "1", from: "log" }],
    shortcuts: [
        {
            name: "sync",
            setting: "roles.store.config.sync",
            value: "off",
            production: "on",
            effect: "Writes are quicker.",
        },
    ],
    environment: { host: { cpus: 4, architecture: "x86_64", kernel: "6.1" } },
};

const FILES = {
    "spec.yaml": "params: {a: '${env:REGION}', b: '${secret:TOKEN}', c: '$${env:LITERAL}'}\n",
    "series.jsonl": series(),
    "nodes/front-1/cpu.hpl": profileOf([-10, 0, "warm"], [0, 5, "early"], [5, 20, "late"]),
    "nodes/store-1/cpu.hpl": profileOf([0, 20, "append"]),
    "nodes/store-2/cpu.hpl": profileOf([0, 20, "idle"]),
    "nodes/front-1/gc.log": [-5, 10]
        .map(
            (second, i) =>
                `[${new Date(at(second)).toISOString().replace("Z", "+0000")}][${second + 15}.000s][info][gc] GC(${i}) Pause Young (Normal) (G1 Evacuation Pause) 56M->16M(1024M) ${40 * (i + 1)}.000ms\n`,
        )
        .join(""),
    "nodes/store-1/output.log":
        "2023-11-14T22:13:25,000+0000 [io-1] WARN a.b.Disk - write 7 took 12 ms\nINFO fine\n",
    "nodes/store-2/output.log":
        "2023-11-14T22:13:10,000+0000 [io-2] WARN a.b.Disk - write 8 took 90 ms\nERROR </script><img src=x>\n\tat a.b.Disk.open(Disk.java:3)\n",
    "nodes/sender-1/latency.hlog": latencyLog(),
};

/**
 * Returns the directory.
 * @param {object} manifest members to replace
 * @param {Record<string, string | Buffer | null>} files to replace, or with null to leave out
 */
export function makeRun(manifest = {}, files = {}) {
    const run = scratchFile("run");
    const all = {
        "manifest.json": JSON.stringify({ ...MANIFEST, ...manifest }),
        ...FILES,
        ...files,
    };
    for (const [name, contents] of Object.entries(all)) {
        mkdirSync(dirname(join(run, name)), { recursive: true });
        if (contents !== null) writeFileSync(join(run, name), contents);
    }
    return run;
}

/** Returns the page's address. @param {string} run */
export function report(run) {
    execFileSync(sourcePath("build/pprof-cluster"), ["report", run], { stdio: "pipe" });
    return pathToFileURL(join(run, "report.html")).href;
}
