import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { afterAll, expect, test } from "vitest";

const root = mkdtempSync(join(tmpdir(), "tabledrop-step-appends-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const STREAMS = ["ID,FIELD,VALUE\nu1,sn,A1\nu1,v,0\n", "ID,FIELD,VALUE\nu2,sn,1.10\nu2,v,0.5\n"];
const TABLES = ["sn,v\nA1,0\n", "sn,v\n1.10,0.5\n"];

test.each([
  { why: "inferred fields", steps: ["stream-to-table"], files: STREAMS },
  { why: "inferred fields, then sql", steps: ["stream-to-table", { sql: "FROM input" }], files: STREAMS },
  { why: "a pivot's glob", steps: [{ pivot: { into: { sn: "s*" } } }], files: TABLES },
  {
    why: "renamed by sql",
    steps: [{ sql: "SELECT a AS sn, v FROM input" }],
    files: TABLES.map((text) => text.replace("sn", "a")),
  },
])("a later file keeps its spelling and its fractions: $why", async ({ steps, files }) => {
  const cwd = mkdtempSync(join(root, "case-"));
  const tabledrop = async (...args: string[]) =>
    JSON.parse((await execaNode(resolve("dist/cli/main.js"), [...args, "--json"], { cwd })).stdout);
  writeFileSync(
    join(cwd, "tabledrop.yaml"),
    JSON.stringify({ routines: [{ name: "all", steps, table: { append: true } }] }),
  );
  for (const [at, text] of files.entries()) writeFileSync(join(cwd, `${at}.csv`), text);
  await tabledrop("ingest", "0.csv", "--routine", "all");
  expect((await tabledrop("preview", "1.csv", "--routine", "all")).tables[0].data[0]).toContain("1.10");
  await tabledrop("ingest", "1.csv", "--routine", "all");
  expect((await tabledrop("query", "all", "--columns", "sn,v")).frame.data.join(" ")).toBe("A1,0 1.10,0.5");
});
