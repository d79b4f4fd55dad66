// @module-tag slow
import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const CLI = resolve("dist/cli/main.js");

/** Runs a line of a console block, with no shell, so that it works on any system. */
function run(line, folder) {
  const [program, ...words] = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  if (program === "cp") return copyFileSync(join(folder, words[0]), join(folder, words[1]));
  if (program === "echo") return appendFileSync(join(folder, words[2]), `${words[0]}\n`);
  return execFileSync(process.execPath, [CLI, ...words], { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

function copyOf(examples) {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(examples, folder, { recursive: true, filter: (path) => basename(path) !== "data" });
  return folder;
}

/** Runs the page's first console block. A command with nothing shown below it may print anything. */
function expectShown(page, folder) {
  const steps = /```console\n\$ (.*?)```/s.exec(page)[1].split("\n$ ");
  for (const [line, ...shown] of steps.map((step) => step.trimEnd().split("\n"))) {
    const printed = run(line, folder);
    if (shown.length > 0) expect(printed.trimEnd()).toBe(shown.join("\n"));
  }
}

test.each(["yield", "logger", "monthly"])("the recipe %s prints what its page shows", (name) => {
  const folder = copyOf(join("examples", name));
  const page = readFileSync(`docs/recipes/${name}.md`, "utf8");
  const config = join(folder, "tabledrop.yaml");
  expect(/```yaml\n(.*?)```/s.exec(page)?.[1]).toBe(existsSync(config) ? readFileSync(config, "utf8") : undefined);
  expectShown(page, folder);
});

test.each([
  ["cli.md", "examples"],
  ["exports.md", "examples"],
  ["queries.md", "examples"],
  ["formats/xlsx.md", "examples"],
  ["steps.md", "examples/routines"],
])("the example that opens %s prints what it shows", (page, examples) => {
  expectShown(readFileSync(join("docs", page), "utf8"), copyOf(examples));
});

test("the README's file becomes the table that it shows", () => {
  const folder = copyOf("examples");
  const page = readFileSync("README.md", "utf8");
  expect(page).toContain(readFileSync("examples/oven.csv", "utf8"));
  run("tabledrop ingest oven.csv", folder);
  const [, line, shown] = /```console\n\$ npx (.*?)\n(.*?)```/s.exec(page);
  expect(run(line, folder)).toBe(shown);
});
