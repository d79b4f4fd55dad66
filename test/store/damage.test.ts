import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { httpErrorOf } from "../../api/common/errors.ts";
import { healthOf } from "../../service/serving/health.ts";
import { querySql } from "../../service/sql/query.ts";
import { Scrubber } from "../../service/store/scrub.ts";
import { prepareDownload } from "../../service/tables/download.ts";
import { exportTable } from "../../service/tables/export.ts";
import { queryPage, readDecimated } from "../../service/tables/query.ts";
import { eachSegment } from "../../storage/catalog/inventory.ts";
import { mergeTable } from "../../storage/rows/merge.ts";
import { valuesOf } from "../query/tables.ts";
import { csv, eventually, station } from "../support/station.ts";

/** Turns a stored value into another, which leaves a Parquet file that DuckDB reads. Gives the function that mends it. */
function spoil({ service: { store } }, table, value) {
  const { directory, segments } = store.unleasedSnapshot(table);
  const path = segments.map(({ name }) => join(directory, name)).find((each) => readFileSync(each).includes(value));
  const [sound, spoilt] = [readFileSync(path), readFileSync(path)];
  spoilt[spoilt.indexOf(value)] ^= 2;
  writeFileSync(path, spoilt);
  return () => writeFileSync(path, sound);
}

async function appended(fileCount, table = {}) {
  const lab = await station({ table: { append: true, index: "n", ...table } });
  for (let n = 1; n <= fileCount; n++) await lab.ingest(`${n}.csv`, csv(n * 10, n * 10 + 2));
  return lab;
}

const scrubberOf = (lab) => new Scrubber(lab.service, (event) => lab.events.push(event));

test("no read gives a damaged value, even of a segment that was sound before", async () => {
  const lab = await station();
  const { service } = lab;
  await lab.ingest("a.csv", csv(10, 12));
  expect(await lab.rows("a", ["v"])).toEqual(["a10", "a11", "a12"]);
  const mend = spoil(lab, "a", "a11");
  const out = join(lab.root, "out.csv");
  for (const read of [
    () => queryPage(service, "a", {}),
    () => readDecimated(service, "a", {}, valuesOf),
    () => exportTable(service, "a", out),
    () => exportTable(service, "a", out, { take: 2 }),
    () => prepareDownload(service, { table: "a" }, { format: "csv" }, new AbortController().signal),
    () => querySql(service, "FROM a"),
    () => querySql(service, "FROM routines.bench"),
    () => querySql(service, "FROM datasets.bench"),
    () => queryPage(service, "datasets.bench", {}),
  ]) {
    expect(httpErrorOf(await read().catch((error) => error))).toMatchObject({
      status: 500,
      message: expect.stringMatching(/table "a" .* has a wrong checksum.\n`tabledrop retry 1` rebuilds it/),
    });
  }
  expect(existsSync(out)).toBe(false);
  expect(healthOf(service)).toMatchObject({ status: "degraded", checks: { segments: false } });
  mend();
  expect(await lab.rows("a", ["v"])).toEqual(["a10", "a11", "a12"]);
  expect(healthOf(service).status).toBe("ok");
});

test("a page checks only the segments that it reads, and a merge all that it would rewrite", async () => {
  const lab = await appended(3);
  spoil(lab, "bench", "a31");
  expect((await queryPage(lab.service, "bench", { take: 2 })).rowCount).toBe(2);
  await expect(queryPage(lab.service, "bench", { skip: 7 })).rejects.toThrow("wrong checksum");
  await expect(queryPage(lab.service, "bench", { take: 2, orderBy: [{ column: "v" }] })).rejects.toThrow("checksum");
  await lab.ingest("4.csv", csv(40, 42));
  await expect(mergeTable(lab.service.store, lab.tables()[0].id)).rejects.toThrow('table "bench"');
});

test("new rows are not compared with damaged ones", async () => {
  const lab = await appended(1, { onDuplicate: "skip" });
  spoil(lab, "bench", "a11");
  expect((await lab.ingest("again.csv", csv(11, 13))).error).toContain("wrong checksum");
});

test("serve rebuilds a damaged segment of one file", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(10, 12));
  spoil(lab, "a", "a11");
  await scrubberOf(lab).pass();
  expect(healthOf(lab.service).status).toBe("degraded");
  await lab.serve();
  await lab.heard("trouble", "It is being rebuilt");
  await eventually(() => expect(healthOf(lab.service).status).toBe("ok"));
  expect(await lab.rows("a", ["v"])).toEqual(["a10", "a11", "a12"]);
});

test("a damaged segment of several files is reported once, and left to the user", async () => {
  const lab = await appended(4);
  await mergeTable(lab.service.store, lab.tables()[0].id);
  spoil(lab, "bench", "a1");
  const scrubber = scrubberOf(lab);
  for (const _ of [1, 2]) await scrubber.pass().then(() => scrubber.mend());
  expect(lab.events).toEqual([{ kind: "trouble", message: expect.stringContaining("`tabledrop retry 1` rebuilds") }]);
  expect([lab.runs().length, lab.tables()[0].rowCount, healthOf(lab.service).status]).toEqual([4, 12, "degraded"]);
});

test("a pass meets each segment once, wherever it starts", async () => {
  const { catalog } = (await appended(1)).service.store;
  const [segment] = catalog.all("SELECT * FROM segments");
  const insert = `INSERT INTO segments VALUES (${Object.keys(segment).map((key) => `@${key}`)})`;
  catalog.write(() => {
    for (let copy = 1; copy < 250; copy++) catalog.run(insert, { ...segment, name: `${copy}.parquet` });
  });
  const names = [...eachSegment(catalog)].map(({ name }) => name);
  expect([names.length, new Set(names).size]).toEqual([250, 250]);
});
