// A power cut keeps only what was synced. So this traces the system calls, and looks at their order.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { catalogedFiles } from "../../storage/catalog/inventory.ts";
import { LEAST_FILES } from "../../storage/rows/bundle.ts";
import { until } from "../processes.ts";
import { LARGE_ROWS, type Plan, type Rig } from "./rig.ts";

const TRACED = "openat,write,writev,pwrite64,pwritev,fsync,fdatasync,?rename,renameat,renameat2";
const LINE = /^([\d.]+) (\w+)\((.*)\) = \d+(?:<(.*)>)? <([\d.]+)>$/;
const STORED = /\/data\/(?:files|segments)\/[^/]+$/;
const ANSWER = /\\"event\\":\\"finished\\"|HTTP\/1\.1 202/;

interface Call {
  kind: "name" | "write" | "sync";
  path: string;
  /** For a rename. */
  from?: string;
  text: string;
  start: number;
  end: number;
}

function callOf(line: string): Call | undefined {
  const [, time, name, text, opened, took] = LINE.exec(line) ?? [];
  if (!name) return undefined;
  const call = { text, start: Number(time), end: Number(time) + Number(took) };
  if (name === "openat") return text.includes("O_CREAT") ? { ...call, kind: "name", path: opened } : undefined;
  if (name.startsWith("rename")) {
    const [from, path] = [...text.matchAll(/"([^"]*)"/g)].map((match) => match[1]);
    return { ...call, kind: "name", path, from };
  }
  return { ...call, kind: name.endsWith("sync") ? "sync" : "write", path: /^\d+<(.*?)>/.exec(text)?.[1] ?? "" };
}

function isSynced(calls: readonly Call[], path: string, after: number, before: number): boolean {
  return calls.some((call) => call.kind === "sync" && call.path === path && call.start >= after && call.end <= before);
}

/** The files whose names were written to the catalog, and each sync that was missing at that moment. */
function judge(calls: readonly Call[]): { named: Set<string>; missing: string[] } {
  const logWrites = calls.filter(({ kind, path }) => kind === "write" && path.endsWith("catalog.sqlite-wal"));
  const answers = calls.filter(({ kind, text }) => kind === "write" && ANSWER.test(text));
  const named = new Set<string>();
  const missing: string[] = [];
  // A job may start a segment anew under its name. The last time counts.
  const made = new Map(
    calls.filter(({ kind, path }) => kind === "name" && STORED.test(path)).map((call) => [call.path, call]),
  );
  for (const { path, from, end } of made.values()) {
    const commit = logWrites.find(({ text }) => text.includes(basename(path)));
    if (!commit) continue;
    named.add(basename(path));
    const writes = calls.filter((call) => call.kind === "write" && [path, from].includes(call.path));
    const written = Math.max(0, ...writes.map((call) => call.end));
    const answered = answers.find(({ start }) => start > commit.start)?.start ?? Number.POSITIVE_INFINITY;
    if (![path, from ?? path].some((each) => isSynced(calls, each, written, commit.start)))
      missing.push(`file ${path}`);
    if (!isSynced(calls, dirname(path), end, commit.start)) missing.push(`folder of ${path}`);
    if (!isSynced(calls, commit.path, commit.end, answered)) missing.push(`commit of ${path}`);
  }
  return { named, missing };
}

export async function power(rig: Rig, { kills }: Plan): Promise<void> {
  const traces = join(rig.root, "traces");
  mkdirSync(traces);
  const format = ["-ff", "-y", "-s", "4200", "--timestamps=unix,ns", "--syscall-times=ns"];
  rig.wrapper = ["strace", "-D", "--seccomp-bpf", ...format, "-e", `trace=${TRACED}`, "-o", join(traces, "thread")];
  await rig.start(1);
  const log = rig.drop("all");
  rig.drop("each", LARGE_ROWS * 2);
  await rig.upload("keyed", LARGE_ROWS);
  for (let count = 0; count < 8; count++) rig.drop("all", 10);
  for (let count = 0; count < LEAST_FILES; count++) rig.drop("each", 10);
  rig.feed(kills);
  await rig.settle();
  const { store } = rig.service;
  await until("a merge", () => store.catalog.get("SELECT 1 FROM segments WHERE json_array_length(spans) > 1"));
  await until("a bundle", () => store.catalog.get("SELECT 1 FROM bundles"));
  rig.grow(log);
  await rig.stop();

  const lines = readdirSync(traces).flatMap((name) => readFileSync(join(traces, name), "utf8").split("\n"));
  const calls = lines.flatMap((line) => callOf(line) ?? []).sort((a, b) => a.start - b.start);
  const { named, missing } = judge(calls);
  assert.deepEqual(missing, []);
  assert.deepEqual(
    catalogedFiles(store.catalog).filter(({ name }) => !named.has(name)),
    [],
    "The trace lacks some files",
  );
  const control = judge(calls.filter(({ kind }) => kind !== "sync"));
  assert.equal(control.missing.length, named.size * 3, "The trace must fail without its syncs");
  rig.count("files traced from their first write to their commit", named.size);
}
