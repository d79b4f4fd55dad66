// "Another version" and "The same content again" in docs/watching.md.
import {
  appendFileSync,
  closeSync,
  cpSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ingest } from "../../service/runs/ingest.ts";
import { listRejects, listRuns } from "../../service/runs/list.ts";
import { dismissFailures, retryFailed, retryRun } from "../../service/runs/retry.ts";
import { earlierPaths } from "../../worker/reconcile/rotation.ts";
import { matchLengths } from "../../worker/reconcile/sequences.ts";
import { csv, eventually, station } from "../support/station.ts";

const timed = (...values) => `time,v\n${values.map((v, at) => `2026-03-14 09:00:0${at},${v}\n`).join("")}`;
const at = (...seconds) => `time,v\n${seconds.map((second) => `2026-03-14 09:00:0${second},${second}.5\n`).join("")}`;
const steps = (count) => `step,ok\n${[1, 2, 3, 4].slice(0, count).join(",PASS\n")},PASS\n`;
const json = (from, to) => JSON.stringify(Array.from({ length: to - from + 1 }, (_, at) => ({ n: from + at, v: 0.5 })));
const under = (preamble, text) => `${preamble}\nRig: 4\n\n${text}`;
const saidBy = (run) => run.findings.map(({ message }) => message).join("\n");

describe.each([{ append: false }, { append: true }])("another version, %o", (table) => {
  test.each([
    {
      why: "more rows under a new count",
      versions: [under("Rows: 2", csv(1, 2)), under("Rows: 4", csv(1, 4))],
      want: [4],
    },
    {
      why: "a count that runs ahead of the rows",
      versions: [under("Rows: 2", csv(1, 2)), under("Rows: 3", csv(1, 2))],
      want: [2],
    },
    {
      why: "a torn last number",
      versions: [under("Rows: 2", "n,v\n1,3.25\n2,3."), under("Rows: 3", "n,v\n1,3.25\n2,3.75\n3,1\n")],
      want: [3],
    },
    {
      why: "a last line that is whole, and differs",
      versions: ["n,v\n1,3.25\n2,3.5", "n,v\n1,3.25\n2,4.5"],
      want: [2, 2],
    },
    { why: "the newest row first", versions: ["n,v\n2,b\n1,a\n", "n,v\n3,c\n2,b\n1,a\n"], want: [3] },
    {
      why: "an empty cell filled in",
      versions: ["n,v\n1,5\n2,\n3,7\n", "n,v\n1,5\n2,6\n3,7\n"],
      want: [3],
      says: "corrects 1 row",
    },
    { why: "a value corrected", versions: [timed(1, 2, 99, 4), timed(1, 2, 3, 4)], want: [4], says: "corrects 1 row" },
    {
      why: "the same clock with other values",
      versions: [timed(1, 2, 3, 4), timed(5, 6, 7, 8)],
      want: [4, 4],
      says: "other rows",
    },
    {
      why: "one value differs, with no clock",
      versions: ["n,v\n1,5\n2,6\n3,7\n", "n,v\n1,5\n2,6\n3,8\n"],
      want: [3, 3],
    },
    {
      why: "another serial",
      versions: [under("Serial: A1", timed(1, 2)), under("Serial: A2", timed(1, 2))],
      want: [2, 2],
    },
    {
      why: "another start",
      versions: ["09:00", "09:05"].map((at) => under(`Start Time: ${at}`, csv(1, 2))),
      want: [2, 2],
    },
    { why: "an unknown key", versions: [under("Nest: 7", csv(1, 2)), under("Nest: 8", csv(1, 2))], want: [2, 2] },
    ...[
      ["Date: 2026-03-04 12:01:00", "Date: 2026-03-04 12:02:00"],
      ["Status: PASS", "Status: FAIL"],
      ["Serial: 2026-03-0001", "Serial: 2026-03-0002"],
      ["Serial line 1: A0", "Serial line 1: A1"],
    ].map((lines) => ({ why: lines[1], versions: lines.map((line) => under(line, steps(3))), want: [3, 3] })),
    ...[
      ["Saved: 2026-03-04 12:01:00", "Saved: 2026-03-04 12:02:00"],
      ["Result: Running", "Result: PASS"],
    ].map((lines) => ({ why: lines[1], versions: lines.map((line) => under(line, steps(3))), want: [3] })),
    {
      why: "a unit that was aborted, and the next",
      versions: [under("Result: FAIL", steps(2)), under("Result: PASS", steps(4))],
      want: [2, 4],
    },
    ...[
      ["Device temperature: 30.5", "Device temperature: 31"],
      ["Sample: 2", "Sample: 4"],
      ["Serial: unknown", "Serial: SN7"],
    ].map(([one, two]) => ({ why: two, versions: [under(one, at(1, 2)), under(two, at(1, 2, 3, 4))], want: [4] })),
    { why: "an outlier deleted", versions: [at(1, 2, 3, 4), at(1, 2, 4)], want: [3], says: "corrects 1 row" },
    { why: "only some of the timed rows", versions: [at(1, 2, 3, 4), at(2, 3)], want: [4], says: "stored already" },
    { why: "a window, the newest first", versions: [at(3, 2, 1), at(5, 4, 3), at(7, 6, 5)], want: [7] },
    { why: "a ring", versions: [at(1, 2, 3, 4), at(5, 2, 3, 4), at(5, 6, 7, 4)], want: [7] },
    { why: "a sliding window", versions: [csv(1, 5), csv(3, 7), csv(3, 8), csv(8, 12)], want: [12] },
    { why: "a sliding JSON array", versions: [json(1, 5), json(4, 9), json(7, 11)], want: [11] },
    { why: "a window that skips", versions: [csv(1, 5), csv(3, 7), csv(20, 24)], want: [7, 5], says: "may be missing" },
    { why: "sweeps that meet at zero", versions: ["v,i\n0,0\n1,7\n0,0\n", "v,i\n0,0\n1,8\n0,0\n"], want: [3, 3] },
    {
      why: "a rewrite that is caught halfway",
      versions: [under("Rows: 4", csv(1, 4)), under("Rows: 6", csv(1, 2)), under("Rows: 6", csv(1, 6))],
      want: [6],
    },
  ])("$why", async ({ versions, want, says = "" }) => {
    const lab = await station({ table });
    let run = { findings: [] };
    for (const version of versions) run = await lab.ingest("a.txt", version);
    await lab.holds(...(table.append ? [want.reduce((a, b) => a + b)] : want));
    expect(saidBy(run)).toContain(says);
  });

  test("wherever the first flush ended, nothing of it stays beside the whole file", async () => {
    const lab = await station({ table: { name: "{stem}", ...table } });
    const start = under("Rows: 0002", "step,volts\n1,3.25\n2,4.5\n");
    for (let end = 1; end < start.length; end += table.append ? 9 : 2) {
      await lab.ingest(`a${end}.txt`, start.slice(0, end));
      await lab.ingest(`a${end}.txt`, `${start.replace("0002", "0003")}3,5.75\n`);
    }
    const results = lab
      .tables()
      .map(({ rowCount, columns }) => [rowCount, columns.some(({ name }) => name === "volts")]);
    expect(new Set(results.map(String))).toEqual(new Set(["3,true"]));
  });

  test("a log that goes on without its header keeps its names", async () => {
    const lab = await station({ table });
    const bare = (text) => text.replace("time,v\n", "");
    await lab.ingest("a.csv", at(1, 2, 3));
    expect(saidBy(await lab.ingest("a.csv", bare(at(4, 5))))).toContain("has no header");
    await lab.ingest("a.csv", bare(at(4, 5, 6, 7)));
    await lab.holds(...(table.append ? [7] : [3, 4]));
    expect((await lab.rows(lab.tables().at(-1).id, ["v"])).slice(-4).join()).toBe("4.5,5.5,6.5,7.5");
  });

  test("so does one whose file was renamed, or truncated under a writer that kept its offset", async () => {
    const lab = await (await station({ table })).serve();
    const bare = (...seconds) => at(...seconds).replace("time,v\n", "");
    const holds = (...counts) => lab.holds(...(table.append ? [counts.reduce((a, b) => a + b)] : counts));
    lab.write("a.csv", at(1, 2));
    await holds(2);
    renameSync(lab.path("a.csv"), lab.path("a.csv.1"));
    await lab.idle();
    const writer = openSync(lab.path("a.csv"), "w");
    writeSync(writer, bare(3, 4, 5).repeat(10));
    await holds(2, 30);
    truncateSync(lab.path("a.csv"));
    writeSync(writer, bare(6, 7));
    await holds(2, 30, 2);
    writeSync(writer, bare(8));
    closeSync(writer);
    await holds(2, 30, 3);
    expect((await lab.rows(lab.tables().at(-1).id, ["v"])).slice(-3).join()).toBe("6.5,7.5,8.5");
  });

  test("a window's rows all come back after a retry", async () => {
    const lab = await station({ table });
    for (const from of [1, 3]) await lab.ingest("a.csv", csv(from, from + 4));
    const { id } = await lab.ingest("a.csv", csv(6, 10));
    await retryRun(lab.service, id);
    expect((await lab.rows(lab.tables()[0].id, ["v"])).join()).toBe("a1,a2,a3,a4,a5,a6,a7,a8,a9,a10");
  });

  test("without the earlier copy, the stored rows are compared", async () => {
    const lab = await station({ table });
    await lab.ingest("a.csv", under("Rows: 2", csv(1, 2)));
    rmSync(join(lab.root, "data", "files", lab.stored("files")[0]));
    await lab.ingest("a.csv", under("Rows: 4", csv(1, 4)));
    await lab.holds(4);
  });
});

test("a bad line does not stop a log, is told once, and can be mended", async () => {
  const onFailure = [
    process.execPath,
    "-e",
    "process.stdin.pipe(require('fs').createWriteStream('told', { flags: 'a' }))",
  ];
  const lab = await station({ table: { index: "n" }, onFailure });
  await lab.ingest("a.csv", csv(1, 3));
  await lab.ingest("a.csv", `${csv(1, 3)}3,again\n`);
  const run = await lab.ingest("a.csv", `${csv(1, 3)}3,again\n5,a5\n`);
  expect(run).toMatchObject({ status: "succeeded", rowCount: 4 });
  expect(listRejects(lab.service, run.id)).toMatchObject([{ line: 5 }]);
  expect(JSON.parse(readFileSync(join(lab.root, "told"), "utf8"))).toMatchObject({ fault: { line: 5 } });
  expect(await lab.ingest("a.csv", csv(1, 5))).toMatchObject({ rejectCount: 0 });
  await lab.holds(5);
});

test("a config that would set stored rows aside fails the retry", async () => {
  const lab = await station();
  await lab.ingest("a.csv", "n,v\n1,1\n2,x\n");
  await lab.reopen({ read: { columns: { v: "INT32" } } });
  expect(await retryRun(lab.service, "1")).toMatchObject([{ status: "failed" }]);
  await lab.holds(2);
});

describe("failures", () => {
  const failed = (lab) => listRuns(lab.service, { status: "failed" }).map(({ id }) => id);

  test.each([
    { why: "a repeated INDEX", bad: csv(1, 9).replace("5,", "4,") },
    { why: "a line too long", bad: csv(1, 9).replace("a5", "a5,x,y,z") },
    { why: "no table at all", bad: "%PDF-1.4\n" },
  ])("a correction supersedes one: $why", async ({ bad }) => {
    const lab = await station({ table: { index: "n" } });
    await lab.ingest("a.csv", bad);
    expect(failed(lab)).toEqual(["1"]);
    await lab.ingest("a.csv", csv(1, 9));
    expect(lab.runs().map(({ status, settled }) => settled ?? status)).toEqual(["superseded", "succeeded"]);
    expect(await retryFailed(lab.service)).toEqual([]);
    await lab.holds(9);
  });

  test("files that did not fit a table's first file come in when that has grown past its preamble", async () => {
    const lab = await (await station({ table: { append: true } })).serve();
    lab.write("first.csv", under("Bench: 2", ""));
    await lab.holds(2);
    lab.write("second.csv", csv(1, 3));
    await eventually(() => expect(failed(lab)).toEqual(["2"]));
    appendFileSync(lab.path("first.csv"), csv(4, 5));
    await lab.holds(5);
    expect(failed(lab)).toEqual([]);
  });

  test("another unit's success does not, and a user can dismiss it", async () => {
    const lab = await station({ table: { index: "n" } });
    await lab.ingest("a.csv", "n,v\n1,x\n2,y\n2,z\n");
    await lab.ingest("a.csv", csv(1, 3));
    expect(failed(lab)).toEqual(["1"]);
    expect(() => dismissFailures(lab.service, "2")).toThrow("no failure");
    expect(dismissFailures(lab.service, "1")).toMatchObject([{ status: "failed", settled: "dismissed" }]);
    expect(failed(lab)).toEqual([]);
    await lab.reopen({});
    await retryRun(lab.service, "1");
    await lab.holds(3, 3);
  });
});

describe("the same content again", () => {
  test.each([
    { why: "a number after the name", name: "log.csv.1", content: csv(1, 3), want: 3 },
    { why: "a date in the name", name: "log-2026-03-14.csv", content: csv(1, 3), want: 3 },
    { why: "a date before the name", name: "2026-03-14_log.csv.gz", content: gzipSync(csv(1, 3)), want: 3 },
    { why: "packed, in a folder below", name: "old/log.csv.1.gz", content: gzipSync(csv(1, 3)), want: 3 },
    { why: "with rows that were never seen", name: "log.csv.gz", content: gzipSync(csv(1, 4)), want: 4 },
    { why: "without the very last row", name: "log.csv.1", content: csv(1, 2), want: 3 },
  ])("a rotated log is stored once: $why", async ({ name, content, want }) => {
    const lab = await station();
    const { tableIds } = await lab.ingest("log.csv", csv(1, 3));
    lab.write("log.csv", "");
    expect(saidBy(await lab.ingest(name, content))).toContain("under another name");
    expect(lab.tables()).toMatchObject([{ id: tableIds[0], rowCount: want }]);
  });

  test.each([
    { name: "log.csv.1", pack: (text) => text },
    { name: "log.csv.1.gz", pack: gzipSync },
  ])("a log that was last seen in the middle of a line is stored once: $name", async ({ name, pack }) => {
    const lab = await station();
    await lab.ingest("log.csv", under("Rows: 20", `${csv(1, 20)}21,a`));
    lab.write("log.csv", "");
    await lab.ingest(name, pack(under("Rows: 40", csv(1, 40))));
    expect(lab.tables()).toMatchObject([{ rowCount: 40 }]);
    expect(await lab.rows(lab.tables()[0].id, ["n", "v"])).toEqual(csv(1, 40).trim().split("\n").slice(1));
  });

  test.each([
    { why: "the first is still there", name: "SN1_retest.csv", isGone: false },
    { why: "its name only begins alike", name: "SN10.csv", isGone: true },
    { why: "the first has left", name: "SN1_2.csv", isGone: true },
    { why: "its name is the next", name: "SN2.csv", isGone: true },
  ])("two units that measure the same stay two: $why", async ({ name, isGone }) => {
    const lab = await station();
    await lab.ingest("SN1.csv", csv(1, 3));
    if (isGone) rmSync(lab.path("SN1.csv"));
    await lab.ingest(name, csv(1, 3));
    await lab.holds(3, 3);
  });

  test("a save that leaves a backup, or goes through another name, is the next version", async () => {
    const lab = await station();
    await lab.ingest("a.csv", csv(1, 3));
    await lab.ingest("a.csv", csv(1, 5));
    await lab.ingest("a.csv.bak", csv(1, 3));
    await lab.holds(5);
    await lab.ingest("a.csv.new", csv(1, 7));
    renameSync(lab.path("a.csv.new"), lab.path("a.csv"));
    await ingest(lab.service, [lab.path("a.csv")]);
    await lab.holds(7);
  });

  test("one name in two folders is two units, also with one time of writing", async () => {
    const lab = await station();
    lab.write("A/result.csv", csv(1, 3));
    cpSync(lab.path("A"), lab.path("B"), { recursive: true, preserveTimestamps: true });
    await ingest(lab.service, [lab.path("")]);
    await lab.holds(3, 3);
  });

  test.each([
    { why: "it is watched", bring: () => {}, watch: "old" },
    {
      why: "its copy is watched",
      bring: (from, to) => cpSync(from, to, { recursive: true, preserveTimestamps: true }),
      watch: "inbox",
    },
  ])("a folder that was ingested adds nothing when $why, and its logs go on", async ({ bring, watch }) => {
    const lab = await station();
    lab.write("../old/a.csv", csv(1, 3));
    await ingest(lab.service, [join(lab.root, "old")]);
    bring(join(lab.root, "old"), lab.path(""));
    await (await lab.reopen({ watch })).serve();
    await lab.idle();
    appendFileSync(join(lab.root, watch, "a.csv"), "4,a4\n");
    await lab.holds(4);
  });

  test("a renamed file gets the path fields of its new name", async () => {
    const lab = await station({ pathFields: "{serial}.csv", table: { append: true } });
    await lab.ingest("SN1.csv", csv(1, 1));
    renameSync(lab.path("SN1.csv"), lab.path("SN7.csv"));
    await lab.ingest("SN7.csv");
    expect(await lab.rows("bench", ["serial", "source_file"])).toEqual(["SN7,SN7.csv"]);
  });

  test("a file that `after` has moved is followed, also through a restart, and is nothing new to ingest", async () => {
    const lab = await (await station({ after: { moveTo: "done" } })).serve();
    const writer = openSync(lab.path("a.csv"), "w");
    writeSync(writer, csv(1, 2));
    await lab.heard("moved", "a.csv");
    writeSync(writer, "3,a3\n");
    await lab.holds(3);
    await lab.reopen();
    writeSync(writer, "4,a4\n");
    closeSync(writer);
    await (await lab.serve()).holds(4);
    await ingest(lab.service, [join(lab.root, "done", "a.csv")]);
    await lab.holds(4);
  });
});

describe("capturing", () => {
  const capturedBy = (lab, text) =>
    eventually(() =>
      expect(lab.stored("files").map((name) => readFileSync(join(lab.root, "data", "files", name), "utf8"))).toContain(
        text,
      ),
    );
  // No file settles in these tests, so only what was captured can be stored.
  const unsettled = async () => (await station({ settleMs: 60_000 })).serve({ writing: 60_000 });

  test("each unit is kept although none lives to settle, and a stop keeps the last", async () => {
    const lab = await unsettled();
    for (const v of "abc") {
      lab.write("a.csv", csv(1, 3, v));
      await capturedBy(lab, csv(1, 3, v));
    }
    await lab.reopen();
    rmSync(lab.path("a.csv"));
    await (await lab.serve()).holds(3, 3, 3);
  });

  test("a file that is half written over another is no unit", async () => {
    const lab = await unsettled();
    const [first, second, third] = ["a", "b", "c"].map((v) => csv(1, 30, v));
    for (const text of [
      first,
      second.slice(0, 50) + first.slice(50),
      second.slice(0, -8) + first.slice(-8),
      second,
      third,
    ]) {
      writeFileSync(lab.path("a.csv"), text, { flag: text === first ? "w" : "r+" });
      await capturedBy(lab, text);
    }
    await lab.holds(30, 30);
    expect(await lab.rows(lab.tables()[1].id)).toEqual(second.trim().split("\n").slice(1));
  });

  test("a file that is written under one name and renamed is stored under the second", async () => {
    const lab = await unsettled();
    lab.write("scratch", csv(1, 3));
    await capturedBy(lab, csv(1, 3));
    renameSync(lab.path("scratch"), lab.path("a.csv"));
    await lab.idle();
    await (await lab.reopen({})).serve();
    await lab.holds(3);
    expect(lab.runs()).toMatchObject([{ file: "a.csv" }]);
  });

  test("of a long log only the new bytes are saved, and they outlast the log", async () => {
    const lab = await station();
    await lab.ingest("a.csv", csv(1, 120_000));
    await (await lab.reopen({ settleMs: 60_000 })).serve({ writing: 60_000 });
    const [whole] = lab.stored("files");
    appendFileSync(lab.path("a.csv"), "120001,last\n");
    await eventually(() => {
      const added = readFileSync(
        join(
          lab.root,
          "data",
          "files",
          lab.stored("files").find((name) => name !== whole),
        ),
        "utf8",
      );
      expect([added[0], added.slice(-5)]).toEqual(["\0", "last\n"]);
    });
    lab.write("a.csv", "");
    await lab.holds(120_001);
  });

  test.runIf(process.platform === "linux")("a folder whose name is not UTF-8 is taken", async () => {
    const lab = await station();
    const folder = Buffer.concat([Buffer.from(lab.path("Pr")), Buffer.from("üfstand", "latin1")]);
    mkdirSync(folder);
    writeFileSync(Buffer.concat([folder, Buffer.from("/größe.csv", "latin1")]), csv(1, 2));
    await (await lab.serve()).holds(2);
    expect((await ingest(lab.service, [lab.path("")])).runs).toMatchObject([{ id: "1", file: "Prüfstand/größe.csv" }]);
  });
});

test.each([
  { path: "a/log.csv.2.gz", from: "a/log.csv.1" },
  { path: "a/log (2).csv", from: "a/log.csv" },
  { path: "archive/log_old.csv", from: "log.csv" },
])("$path may have been $from", ({ path, from }) => {
  expect(earlierPaths(path)).toContain(from);
});

test("matchLengths agrees with comparing at each place", () => {
  const values = fc.array(fc.nat(1), { maxLength: 30 });
  fc.assert(
    fc.property(values, values, (pattern, text) => {
      const lengthAt = (at) => [...pattern, -1].findIndex((value, nth) => value !== text[at + nth]);
      expect([...matchLengths(pattern, text)]).toEqual(text.map((_, at) => lengthAt(at)));
    }),
  );
});
