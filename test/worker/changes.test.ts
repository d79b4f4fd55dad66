// One group for each row of "When a file changes" in docs/watching.md.
import {
  appendFileSync,
  copyFileSync,
  linkSync,
  mkdirSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import ExcelJS from "exceljs";
import { describe, expect, test } from "vitest";
import { listWaitingFiles } from "../../service/runs/list.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { modifyTable } from "../../storage/catalog/edits.ts";
import { sourceAt } from "../../storage/catalog/sources.ts";
import { csv, eventually, station } from "../support/station.ts";

async function workbook(sheets) {
  const book = new ExcelJS.Workbook();
  for (const [name, count] of Object.entries(sheets)) {
    book.addWorksheet(name).addRows([["n", "v"], ...Array.from({ length: count }, (_, n) => [n, n * 1.5])]);
  }
  return Buffer.from(await book.xlsx.writeBuffer());
}

async function watching(content, routine = {}, timing = {}) {
  const lab = await station(routine);
  lab.write("a.csv", content);
  await lab.serve(timing);
  await eventually(() => expect(lab.runs()[0].status).toBe("succeeded"));
  return lab;
}

const sourceOf = (lab, name) => sourceAt(lab.service.store.catalog, "bench", name);

describe("touched, or seen again", () => {
  test.each([
    { why: "new times", touch: (lab) => utimesSync(lab.path("a.csv"), 5, 5) },
    { why: "saved again as it was", touch: (lab) => lab.save("a.csv", csv(1, 3)) },
    { why: "a restart", touch: async (lab) => (await lab.reopen()).serve() },
  ])("nothing happens: $why", async ({ touch }) => {
    const lab = await watching(csv(1, 3));
    await touch(lab);
    await lab.idle();
    expect(lab.runs()).toHaveLength(1);
    expect(lab.stored("files")).toHaveLength(1);
  });

  test("a change with the size and mtime kept is still seen", async () => {
    const lab = await station();
    lab.write("a.csv", csv(1, 3));
    utimesSync(lab.path("a.csv"), 5, 5);
    await (await lab.serve()).holds(3);
    await lab.reopen();
    lab.write("a.csv", csv(1, 3, "b"));
    utimesSync(lab.path("a.csv"), 5, 5);
    await (await lab.serve()).holds(3, 3);
  });
});

describe("grown", () => {
  test("the table keeps its id and its edits, even when a column widens", async () => {
    const lab = await watching("n,v\n1,1\n2,2\n");
    const [{ id }] = lab.tables();
    const columns = [{ name: "v", properties: { unit: "V" } }];
    modifyTable(lab.service.store.catalog, id, { name: "mine", properties: { note: "kept" }, columns });
    appendFileSync(lab.path("a.csv"), "3,2.5\n");
    await lab.holds(3);
    expect(lab.tables()[0]).toMatchObject({ id, name: "mine", properties: { note: "kept", sourceRun: "2" } });
    expect(lab.tables()[0].columns[1]).toMatchObject({ dataType: "FLOAT64", properties: { unit: "V" } });
    expect(await lab.rows(id)).toEqual(["1,1", "2,2", "3,2.5"]);
  });

  test("by its rows, under a preamble that changes", async () => {
    const lab = await watching(`Rows: 2\nSaved: 10:00:00\n\n${csv(1, 2)}`);
    const [{ id }] = lab.tables();
    lab.save("a.csv", `Rows: 4\nSaved: 10:00:09\n\n${csv(1, 4)}`);
    await lab.holds(4);
    expect(lab.tables()[0].id).toBe(id);
  });

  test("a workbook saved with more rows keeps its tables, and a deleted one stays out", async () => {
    const lab = await watching(await workbook({ One: 2, Two: 3, Three: 4 }));
    const [one, two, three] = lab.tables();
    await deleteTable(lab.service, two.id);
    lab.save("a.csv", await workbook({ One: 5, Two: 6, Three: 4 }));
    await lab.holds(5, 4);
    expect(lab.tables().map(({ id }) => id)).toEqual([one.id, three.id]);
  });

  test("it piles up neither copies nor runs", async () => {
    const lab = await station();
    for (let count = 1; count <= 8; count++) await lab.ingest("a.csv", csv(1, count));
    expect(lab.runs()).toHaveLength(3);
    expect([lab.stored("files").length, lab.stored("segments").length]).toEqual([1, 1]);
  });
});

describe("overwritten", () => {
  test("both are kept, with a finding", async () => {
    const lab = await watching(csv(1, 3));
    lab.write("a.csv", csv(1, 4, "b"));
    await lab.holds(3, 4);
    expect(lab.runs()[1].findings[0].message).toContain("onChange");
  });

  test("only the latest version is compared, so a unit that repeats an earlier one is stored", async () => {
    const lab = await station();
    for (const v of ["a", "b", "a"]) await lab.ingest("a.csv", csv(1, 2, v));
    await lab.holds(2, 2, 2);
  });

  test("another unit that begins with the same readings is another table", async () => {
    const lab = await station();
    for (const serial of ["A17", "A18"]) await lab.ingest("a.csv", `Serial: ${serial}\nLine: 4\n\n${csv(1, 3)}`);
    await lab.ingest("a.csv", `Serial: A19\nLine: 4\n\n${csv(1, 5)}`);
    expect(lab.tables().map(({ properties }) => properties.Serial)).toEqual(["A17", "A18", "A19"]);
  });

  test("a lost copy of the earlier file does not keep the new one out", async () => {
    const lab = await station();
    await lab.ingest("a.csv", csv(1, 2));
    rmSync(join(lab.root, "data", "files", lab.stored("files")[0]));
    await lab.ingest("a.csv", csv(1, 3, "b"));
    await lab.holds(2, 3);
    await expect(retryRun(lab.service, "1")).rejects.toThrow("stored copy");
  });

  test("onChange: replace replaces the rows, also past a version that failed", async () => {
    const lab = await watching(csv(1, 3), { onChange: "replace", table: { index: "n" } });
    const [{ id }] = lab.tables();
    lab.save("a.csv", "n,v\n7,x\n7,y\n");
    await eventually(() => expect(lab.runs().at(-1).status).toBe("failed"));
    lab.save("a.csv", csv(1, 2, "b"));
    await lab.holds(2);
    expect(await lab.rows(id)).toEqual(["1,b1", "2,b2"]);
  });
});

describe("renamed or rotated", () => {
  test.each([{ isServing: true }, { isServing: false }])("a rename is the same source: %o", async ({ isServing }) => {
    const lab = await watching(csv(1, 3));
    if (!isServing) await lab.reopen();
    mkdirSync(lab.path("old"));
    renameSync(lab.path("a.csv"), lab.path("old/b.csv"));
    if (!isServing) await lab.serve();
    await eventually(() => expect(sourceOf(lab, "old/b.csv")).toBeDefined());
    appendFileSync(lab.path("old/b.csv"), "4,a4\n");
    await lab.holds(4);
  });

  test("logs that rotate through several names are each stored once", async () => {
    const lab = await watching(csv(1, 2));
    appendFileSync(lab.path("a.csv"), "3,a3\n");
    renameSync(lab.path("a.csv"), lab.path("a.1.csv"));
    lab.write("a.csv", csv(4, 7));
    await lab.holds(3, 4);
    renameSync(lab.path("a.1.csv"), lab.path("a.2.csv"));
    renameSync(lab.path("a.csv"), lab.path("a.1.csv"));
    lab.write("a.csv", csv(8, 12));
    await lab.idle();
    await lab.holds(3, 4, 5);
  });

  test.each([
    { why: "a copy", make: copyFileSync },
    { why: "a hard link", make: linkSync },
  ])("the same content at another path is another source: $why", async ({ make }) => {
    const lab = await watching(csv(1, 3));
    make(lab.path("a.csv"), lab.path("b.csv"));
    await lab.holds(3, 3);
  });

  test("a new file that inherits a deleted one's inode is no rename", async () => {
    const lab = await watching(csv(1, 3));
    rmSync(lab.path("a.csv"));
    lab.write("b.csv", csv(1, 3));
    await lab.holds(3, 3);
  });
});

describe("gone, then back", () => {
  test("deleting the file deletes no table, and the same content then adds none", async () => {
    const lab = await watching(csv(1, 3));
    rmSync(lab.path("a.csv"));
    await eventually(() => expect(sourceOf(lab, "a.csv")).toBeUndefined());
    await lab.holds(3);
    lab.write("a.csv", csv(1, 3));
    await eventually(() =>
      expect(lab.runs()).toMatchObject([{ findings: [{ message: expect.stringContaining("came again") }] }]),
    );
    await lab.holds(3);
  });

  test.each([
    { why: "the folder is missing", leavesMountPoint: false },
    { why: "an empty mount point is left", leavesMountPoint: true },
  ])("an unmounted share is not gone: $why", async ({ leavesMountPoint }) => {
    const lab = await watching(csv(1, 3));
    const [inbox, away] = [join(lab.root, "inbox"), join(lab.root, "away")];
    renameSync(inbox, away);
    if (leavesMountPoint) mkdirSync(inbox);
    else await lab.heard("trouble", "cannot be read");
    await lab.idle();
    rmSync(inbox, { recursive: true, force: true });
    renameSync(away, inbox);
    lab.write("b.csv", csv(1, 4));
    await lab.idle();
    await lab.holds(3, 4);
  });
});

describe.each([
  { how: "undone", remove: (lab) => undoRun(lab.service, "1") },
  { how: "its table deleted", remove: (lab) => deleteTable(lab.service, "a") },
])("$how", ({ remove }) => {
  test("stays out through growth and a restart, until a retry brings its latest version", async () => {
    const lab = await watching(csv(1, 3));
    await remove(lab);
    appendFileSync(lab.path("a.csv"), "4,a4\n");
    await (await lab.reopen()).serve();
    await eventually(() => expect(sourceOf(lab, "a.csv").version).toBe(2));
    await lab.holds();
    await retryRun(lab.service, "1");
    await lab.holds(4);
  });

  test("an overwrite comes in", async () => {
    const lab = await watching(csv(1, 3));
    await remove(lab);
    lab.save("a.csv", csv(1, 2, "b"));
    await lab.holds(2);
  });
});

test("retry replaces the source's rows under the current config, without the original", async () => {
  const lab = await watching("n,v\n1,5\n");
  const [{ id }] = lab.tables();
  rmSync(lab.path("a.csv"));
  await lab.reopen({ read: { columns: { v: "STRING" } } });
  expect(await retryRun(lab.service, "1")).toMatchObject([{ id: "2", status: "succeeded", tableIds: [id] }]);
  expect(lab.tables()).toMatchObject([{ id, rowCount: 1, columns: [{}, { dataType: "STRING" }] }]);
});

describe("still being written", () => {
  test("a file that never rests is taken up to its last complete record, with one run pending", async () => {
    const lab = await (await station({ settleMs: 5_000 })).serve();
    lab.write("a.csv", "n,v\n1,10");
    for (let n = 2; (lab.tables()[0]?.rowCount ?? 0) < 20; n++) {
      await delay(5);
      appendFileSync(lab.path("a.csv"), `00\n${n},10`);
      expect(lab.runs().filter(({ finishedAt }) => !finishedAt).length).toBeLessThan(2);
    }
    expect(lab.tables()).toHaveLength(1);
    expect(new Set(await lab.rows("a", ["v"]))).toEqual(new Set(["1000"]));
  });

  test("a last line with no line end is taken, and mended when it grows", async () => {
    const lab = await watching("n,v\n1,3.1");
    expect(await lab.rows("a")).toEqual(["1,3.1"]);
    appendFileSync(lab.path("a.csv"), "4\n2,2.7");
    await lab.holds(2);
    expect(await lab.rows("a")).toEqual(["1,3.14", "2,2.7"]);
  });

  test("a last line that was left for later is not lost when the file is overwritten", async () => {
    const lab = await watching(csv(1, 1), {}, { stopped: 60_000 });
    appendFileSync(lab.path("a.csv"), "2,a2\n3,a3");
    await lab.holds(2);
    lab.save("a.csv", csv(1, 5, "b"));
    await lab.holds(3, 5);
  });
});

describe("unfinished", () => {
  const text = Buffer.from(csv(1, 300));
  const half = (bytes) => bytes.subarray(0, bytes.length >> 1);

  test.each([
    { why: "empty", whole: () => text, part: () => "" },
    { why: "NUL", whole: () => text, part: () => Buffer.concat([half(text)], text.length) },
    { why: "start", whole: () => text, part: () => Buffer.from(text).fill(0, 0, 600) },
    { why: "zip", whole: () => workbook({ One: 300 }), part: half },
    { why: "gzip", whole: () => gzipSync(text), part: half },
    // So large that its job begins before its run is recorded.
    { why: "gzip", whole: () => gzipSync(`${text}${"\n".repeat(5 << 20)}`, { level: 0 }), part: half },
  ])("it waits, visibly: $why", async ({ why, whole, part }) => {
    const lab = await (await station()).serve();
    const content = await whole();
    lab.write("a.csv", part(content));
    await lab.heard("waiting", why);
    expect(listWaitingFiles(lab.service)).toMatchObject([{ file: "a.csv" }]);
    expect(lab.runs()).toEqual([]);
    lab.write("a.csv", content);
    await lab.holds(300);
    await eventually(() => expect(listWaitingFiles(lab.service)).toEqual([]));
    await eventually(() => expect(lab.stored("files")).toHaveLength(1));
  });

  test("a file that is being copied in again waits, and then is nothing new", async () => {
    const lab = await watching(text);
    truncateSync(lab.path("a.csv"), 100);
    await lab.heard("waiting", "only the start");
    appendFileSync(lab.path("a.csv"), text.subarray(100));
    await eventually(() => expect(listWaitingFiles(lab.service)).toEqual([]));
    expect(lab.runs()).toHaveLength(1);
  });

  test("after a long quiet it is judged as it is", async () => {
    const lab = await watching(csv(1, 5), {}, { final: 200 });
    lab.write("a.csv", csv(1, 2));
    lab.write("empty.csv", "");
    await lab.holds(5, 2);
    await eventually(() => expect(lab.runs().find(({ file }) => file === "empty.csv").status).toBe("failed"));
  });
});
