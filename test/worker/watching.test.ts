import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ingest } from "../../service/runs/ingest.ts";
import { listRejects } from "../../service/runs/list.ts";
import { retryFailed } from "../../service/runs/retry.ts";
import { openService } from "../../service/service.ts";
import { serve } from "../../service/serving/serve.ts";
import { pathFieldsOf, takesName } from "../../worker/match.ts";
import { csv, eventually, station } from "../support/station.ts";

test("subfolders count, temporary files and links do not, and the file is left as it was", async () => {
  const lab = await station();
  for (const name of ["~$a.xlsx", ".a.csv", "a.tmp", "a.csv.part", "a.crdownload", ".git/a.csv", "Thumbs.db"]) {
    lab.write(name, csv(1, 1));
  }
  lab.write("../outside/a.csv", csv(1, 1));
  symlinkSync(join(lab.root, "outside"), lab.path("linked"), "junction");
  // Windows lets only administrators link to a file.
  if (process.platform !== "win32") symlinkSync(join(lab.root, "outside", "a.csv"), lab.path("link.csv"));
  lab.write("early/a.csv", csv(1, 2));
  const before = statSync(lab.path("early/a.csv")).ctimeMs;
  await (await lab.serve()).holds(2);
  lab.write("late/deep/b.csv", csv(1, 3));
  await lab.holds(2, 3);
  expect(lab.runs().map(({ file }) => file)).toEqual(["early/a.csv", "late/deep/b.csv"]);
  expect(lab.tables()[1]).toMatchObject({
    supportsAppend: false,
    properties: { sourceFile: "late/deep/b.csv", sourceRun: "2" },
  });
  expect(statSync(lab.path("early/a.csv")).ctimeMs).toBe(before);
});

test("events alone bring a file in, with no scan", async () => {
  const lab = await station();
  mkdirSync(lab.path("sub"));
  await lab.serve({ scan: 60_000 });
  await lab.idle();
  lab.write("a.csv", csv(1, 2));
  await lab.holds(2);
  lab.write("sub/b.csv", csv(1, 3));
  await lab.holds(2, 3);
  lab.write("new/c.csv", csv(1, 4));
  await lab.holds(2, 3, 4);
});

test.each([
  { how: "deleted", takeAway: (from) => rmSync(from, { recursive: true }) },
  { how: "moved away", takeAway: renameSync },
])("events alone bring in the files of folders that were $how and made again", async ({ takeAway }) => {
  const lab = await station();
  mkdirSync(lab.path("lot/unit"), { recursive: true });
  await lab.serve({ scan: 60_000 });
  const rowCounts = [];
  for (const pause of [() => {}, lab.idle]) {
    await lab.idle();
    takeAway(lab.path("lot"), join(lab.root, `away-${rowCounts.length}`));
    await pause();
    mkdirSync(lab.path("lot/unit"), { recursive: true });
    await lab.idle();
    rowCounts.push(rowCounts.length + 1);
    lab.write(`lot/unit/${rowCounts.length}.csv`, csv(1, rowCounts.length));
    await lab.holds(...rowCounts);
  }
});

test("a bad file fails alone, tells onFailure, and succeeds on retry with a mended config", async () => {
  const onFailure = [process.execPath, "-e", "process.stdin.pipe(require('fs').createWriteStream('told.json'))"];
  const lab = await station({ read: { columns: { v: "INT32" } }, onFailure });
  lab.write("bad.csv", "n,v\n1,1\n2,two\n");
  lab.write("good.csv", "n,v\n1,1\n");
  await (await lab.serve()).holds(1);
  const fault = { file: "bad.csv", line: 3, column: "v", value: "two" };
  await eventually(() =>
    expect(JSON.parse(readFileSync(join(lab.root, "told.json"), "utf8"))).toMatchObject({ status: "failed", fault }),
  );
  await lab.reopen({ read: { columns: { v: "INT32" }, onBadRow: "reject" } });
  const [run] = await retryFailed(lab.service);
  expect(listRejects(lab.service, run.id)).toMatchObject([{ line: 3, text: "2,two" }]);
  expect(await retryFailed(lab.service)).toEqual([]);
  await lab.holds(1, 1);
});

test("two routines share one copy, and one added later catches up", async () => {
  const lab = await station({}, { name: "second" });
  lab.write("a.csv", csv(1, 2));
  await (await lab.serve()).holds(2, 2);
  expect(lab.stored("files")).toHaveLength(1);
  await (await (await lab.reopen({}, { name: "second" }, { name: "third" })).serve()).holds(2, 2, 2);
});

test("after moves a stored file without replacing another, and its return adds no rows", async () => {
  const lab = await (await station({ after: { moveTo: "done" } })).serve();
  for (const name of ["a.csv", "a (2).csv"]) {
    lab.write("sub/a.csv", csv(1, 2));
    await lab.heard("moved", name);
    expect(readFileSync(join(lab.root, "done", "sub", name), "utf8")).toBe(csv(1, 2));
    expect(existsSync(lab.path("sub/a.csv"))).toBe(false);
  }
  await lab.holds(2);
});

test("after waits until every routine has succeeded", async () => {
  const mover = { after: { moveTo: "done" } };
  const lab = await station(mover, { name: "strict", read: { columns: { v: "INT32" } } });
  lab.write("a.csv", csv(1, 2));
  await (await lab.serve()).holds(2);
  await lab.idle();
  expect(existsSync(lab.path("a.csv"))).toBe(true);
  await (await lab.reopen(mover, { name: "strict" })).serve();
  await retryFailed(lab.service);
  await lab.heard("moved", "a.csv");
});

test("a second serve on one store is refused", async () => {
  const lab = await (await station()).serve();
  const second = await openService({ config: lab.config });
  expect(() => serve(second)).toThrow("Another `tabledrop serve`");
  await second.close();
});

test("a large file is stored whole, and grows like a small one", { tags: ["slow"] }, async () => {
  const lab = await (await station()).serve();
  lab.save("a.csv", csv(1, 400_000));
  await lab.holds(400_000);
  expect(readFileSync(join(lab.root, "data", "files", lab.stored("files")[0]), "utf8") === csv(1, 400_000)).toBe(true);
  lab.save("a.csv", csv(1, 400_005));
  await lab.holds(400_005);
});

test("ingest stores a file once, and brings a deleted one back only when it is named", async () => {
  const lab = await station();
  const first = await lab.ingest("a.csv", csv(1, 2));
  expect(await lab.ingest("a.csv")).toEqual(first);
  lab.service.store.deleteTable(first.tableIds[0]);
  await ingest(lab.service, [lab.path("")]);
  await lab.holds();
  await lab.ingest("a.csv");
  await lab.holds(2);
});

test("ingest chooses the routine by its files, asks when it cannot, and passes over the store", async () => {
  const lab = await station({ name: "csv", files: "*.csv" }, { name: "all", files: ["*.txt", "b.*"] });
  for (const name of ["a.csv", "a.txt"]) writeFileSync(join(lab.root, name), csv(1, 2));
  for (const _ of [1, 2]) {
    expect((await ingest(lab.service, [lab.root])).runs.map(({ routine }) => routine)).toEqual(["csv", "all"]);
  }
  writeFileSync(join(lab.root, "b.csv"), csv(1, 2));
  await expect(ingest(lab.service, [join(lab.root, "b.csv")])).rejects.toThrow("--routine");
  await expect(ingest(lab.service, [join(lab.root, "none.csv")])).rejects.toThrow("no such file");
});

test.each([
  { why: "no folder means any depth", files: ["*.csv"], name: "x/y/a.csv", want: true },
  { why: "case does not count", files: ["*.csv"], name: "A.CSV", want: true },
  { why: "a folder anchors it", files: ["x/*.csv"], name: "y/x/a.csv", want: false },
  { why: "a negation leaves out", files: ["*.csv", "!old/**"], name: "old/a.csv", want: false },
  { why: "a negation alone takes the rest", files: ["!*.log"], name: "a.csv", want: true },
  { why: "odd characters", files: ["**/*"], name: "[1] (a)\nb.csv", want: true },
])("files: $why", ({ files, name, want }) => {
  expect(takesName({ files }, name)).toBe(want);
});

test.each([
  { pathFields: "{station}/{serial}.csv", name: "2026/S1/A.17.CSV", want: { station: "S1", serial: "A.17" } },
  { pathFields: "{lot}_{rest}.*", name: "L4_a_b.csv", want: { lot: "L4", rest: "a_b" } },
  { pathFields: "{line}/**/({n}) ü.csv", name: "L/x/y/(3) ü.csv", want: { line: "L", n: "3" } },
])("pathFields: $pathFields", ({ pathFields, name, want }) => {
  expect(pathFieldsOf({ pathFields }, name)).toEqual(want);
  expect(() => pathFieldsOf({ pathFields }, "other")).toThrow("does not fit pathFields");
});
