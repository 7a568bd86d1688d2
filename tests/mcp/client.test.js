// Drives `pprof-cluster mcp` with the protocol's official client.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const program = fileURLToPath(new URL("../../build/pprof-cluster", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "pprof-cluster-mcp-"));
after(() => rmSync(folder, { recursive: true }));

const small = join(folder, "small.collapsed");
writeFileSync(small, "Main.run;Tree.walk 70\nMain.run;Log.write 30\n");
const large = join(folder, "large.collapsed");
writeFileSync(
    large,
    Array.from({ length: 20000 }, (_, i) => `Main.run;Work.step${i} ${i + 1}\n`).join(""),
);
// Nobody writes to it, so a command that reads it never ends.
const endless = join(folder, "endless.collapsed");
execFileSync("mkfifo", [endless]);

/** @param {{content: Array<{type: string, text?: string}>}} result */
const texts = (result) => result.content.map((block) => block.text ?? "");

/** @type {Array<[string, "legacy" | {pin: string}]>} */
const revisions = [
    ["2025-11-25", "legacy"],
    ["2026-07-28", { pin: "2026-07-28" }],
];

for (const [revision, mode] of revisions) {
    describe(`revision ${revision}`, { timeout: 60000 }, () => {
        const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
        before(() =>
            client.connect(
                new StdioClientTransport({ command: program, args: ["mcp"], cwd: folder }),
            ),
        );
        after(() => client.close());

        /** @type {(name: string, input: Record<string, unknown>) => ReturnType<Client["callTool"]>} */
        const call = (name, input) => client.callTool({ name, arguments: input });

        test("the tools are the read-only commands, and each takes a path", async () => {
            assert.equal(client.getNegotiatedProtocolVersion(), revision);
            const { tools } = await client.listTools();
            const names = tools.map((tool) => tool.name);
            for (const name of ["summary", "top", "tree", "events", "diagnose", "gc", "latency"]) {
                assert.ok(names.includes(name), name);
            }
            for (const tool of tools) {
                assert.equal(tool.annotations?.readOnlyHint, true);
                assert.ok(tool.inputSchema.properties?.path, tool.name);
            }
        });

        test("a command that writes or starts anything cannot be called", async () => {
            const earlier = readdirSync(folder);
            for (const name of ["run", "convert", "init", "mcp"]) {
                await assert.rejects(call(name, { path: small }), /unknown tool/);
            }
            assert.deepEqual(readdirSync(folder), earlier);
        });

        test("diff takes path as its new side, and cannot write its page", async () => {
            const words = ["diff", "--json", "--base", large, "--new", small];
            const direct = JSON.parse(spawnSync(program, words, { encoding: "utf8" }).stdout);
            const result = await call("diff", { path: small, base: [large] });
            assert.equal(result.isError, false);
            assert.deepEqual(Object.keys(JSON.parse(texts(result)[0])), Object.keys(direct));
            const refusal = await call("diff", { path: small, base: [small], html: "page.html" });
            assert.match(texts(refusal)[0], /unknown argument 'html'/);
        });

        test("an answer is the command's own", async () => {
            for (const name of ["top", "tree", "diagnose"]) {
                const direct = execFileSync(program, [name, "--json", small], { encoding: "utf8" });
                const [answer] = texts(await call(name, { path: small }));
                assert.deepEqual(JSON.parse(answer), JSON.parse(direct));
            }
            const [table] = texts(await call("top", { path: small, json: false, limit: 1 }));
            assert.match(table, /70\.0% +70 +Tree\.walk\n2 more/);
        });

        test("a large answer keeps its heaviest rows and says what it left out", async () => {
            const [answer, remark] = texts(await call("top", { path: large, limit: 0 }));
            assert.ok(answer.length <= 20000);
            const { rows } = JSON.parse(answer);
            assert.equal(rows[0].name, "Work.step19999");
            assert.match(remark, new RegExp(`the last ${20001 - rows.length} of 'rows'`));
        });

        test("a mistake comes back as a result that names it", async () => {
            /** @type {Array<[Record<string, unknown>, RegExp]>} */
            const cases = [
                [{ path: "missing.jfr" }, /missing\.jfr/],
                [{ path: small, by: "clas" }, /did you mean 'class'/],
                [{ path: small, limt: 1 }, /did you mean 'limit'/],
                [{}, /'path' is needed/],
            ];
            for (const [input, message] of cases) {
                const result = await call("top", input);
                assert.equal(result.isError, true);
                assert.match(texts(result).join(), message);
            }
        });

        test("a cancelled call makes way for the next", async () => {
            const abort = new AbortController();
            const stuck = client.callTool(
                { name: "top", arguments: { path: endless } },
                { signal: abort.signal },
            );
            const next = call("top", { path: small });
            await client.listTools();
            abort.abort();
            await assert.rejects(stuck);
            assert.equal(JSON.parse(texts(await next)[0]).samples, 100);
        });
    });
}
