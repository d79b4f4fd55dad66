// @module-tag slow
// What real pandas, polars, pyarrow, openpyxl and DuckDB make of the exports.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { served } from "../api/served.ts";
import { having } from "../support/needs.ts";

const PYTHON = process.env.TEST_PYTHON ?? "python3";
const FIND = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))";
const MODULES = ["pandas", "polars", "duckdb", "pyarrow", "openpyxl"];
const hasPython = having(
  `python3, or TEST_PYTHON, with ${MODULES.join(", ")}`,
  spawnSync(PYTHON, ["-c", FIND, ...MODULES]).status === 0,
);

async function python(cwd: string, ...args: string[]) {
  return (await execa(PYTHON, args, { cwd, env: { NO_PROXY: "127.0.0.1", PYTHONUTF8: "1" } })).stdout;
}

test.runIf(hasPython)("the recipe prints what its page shows", async () => {
  const server = await (await served()).start();
  await server.load("burn-in.csv", readFileSync("examples/burn-in.csv", "utf8"));
  const blocks = readFileSync("docs/recipes/python.md", "utf8").matchAll(/```python\n(.*?)```/gs);
  const code = [...blocks].map(([, block]) => block).join("");
  const shown = [...code.matchAll(/^# (.*)/gm)].map(([, line]) => line);
  expect(shown.length).toBeGreaterThan(5);
  const printed = await python(server.root, "-c", code.replace("http://127.0.0.1:7400", server.url));
  expect(printed.split(/\r?\n/)).toEqual(shown);
});

test.runIf(hasPython)("every reader gets every type, null, zone, unit and property", async () => {
  const server = await (await served()).start({ apiKey: "ours", readKey: "their+s/=" });
  const printed = await python(server.root, "-c", readFileSync("test/exports/readers.py", "utf8"), server.url);
  expect(printed).toBe("all read");
});
