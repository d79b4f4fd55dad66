import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { deleteTable } from "../../service/tables/delete.ts";
import { modifyTable } from "../../storage/catalog/edits.ts";
import { createTable } from "../../storage/catalog/tables.ts";
import { Checksum } from "../../storage/disk/checksum.ts";
import { digestFile } from "../../storage/disk/digest.ts";
import { mergeGroups } from "../../storage/rows/merge.ts";
import { Store } from "../../storage/store.ts";
import { sweepGarbage, sweepOrphans } from "../../storage/upkeep/sweep.ts";
import { csv, station } from "../support/station.ts";

const columns = [{ name: "n", dataType: "INT32", columnType: "INDEX", properties: {} }];

test("a newer format, a foreign file and a lost catalog are refused", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(1, 2));
  const { directory, catalog } = lab.service.store;
  catalog.run("PRAGMA user_version = 99");
  await lab.service.close();
  expect(() => new Store(directory)).toThrow("Upgrade Tabledrop");
  writeFileSync(join(directory, "catalog.sqlite"), "not a database, but long enough to be looked at");
  expect(() => new Store(directory)).toThrow("not a Tabledrop catalog");
  rmSync(join(directory, "catalog.sqlite"));
  expect(() => new Store(directory)).toThrow("catalog.sqlite is missing");
});

test("a name finds a table only while no other has it", async () => {
  const lab = await station();
  const { tableIds } = await lab.ingest("a.csv", csv(1, 2));
  expect(lab.service.store.findTable("a").id).toBe(tableIds[0]);
  await lab.ingest("sub/a.csv", csv(1, 2));
  expect(() => lab.service.store.findTable("a")).toThrow(tableIds[0]);
  expect(() => lab.service.store.findTable("b")).toThrow('no table "b"');
});

test("properties merge, null deletes, any key is text, and a stale revision is refused", async () => {
  const { store } = (await station()).service;
  const id = createTable(store.catalog, { columns, properties: { a: "1", b: "2" }, supportsAppend: true });
  const { properties } = modifyTable(store.catalog, id, { properties: JSON.parse('{"a":null,"__proto__":"3"}') });
  expect(JSON.stringify(properties)).toBe('{"b":"2","__proto__":"3"}');
  expect(() => modifyTable(store.catalog, id, { name: "x", metadataRevision: 2 })).toThrow("next revision is 3");
  expect(modifyTable(store.catalog, id, { properties: { c: "4" }, replaceProperties: true }).properties).toEqual({
    c: "4",
  });
  expect(() => modifyTable(store.catalog, id, { columns: [{ name: "n", properties: { generated: "true" } }] })).toThrow(
    "generated",
  );
});

test("a write that fails leaves the others of its group", async () => {
  const { store } = (await station()).service;
  const create = (name) => createTable(store.catalog, { name, columns, properties: {}, supportsAppend: true });
  const failing = () => {
    create("b");
    throw new Error("no");
  };
  const results = await Promise.allSettled(
    [() => create("a"), failing, () => create("c")].map((write) => store.commit(write)),
  );
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(store.listTables().map(({ name }) => name)).toEqual(["a", "c"]);
});

test("a deleted table's files stay for a reader who had them, and not for one who came later", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(1, 2));
  const reader = new Store(lab.service.store.directory);
  const lease = reader.lease();
  const snapshot = reader.unleasedSnapshot("a");
  await deleteTable(lab.service, "a");
  expect(lab.stored("segments")).toEqual([snapshot.segments[0].name]);
  reader.lease();
  lease[Symbol.dispose]();
  await sweepGarbage(lab.service.store);
  expect(lab.stored("segments")).toEqual([]);
  reader.close();
});

test("orphans are swept, but not staged files, stored files or strangers", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(1, 2));
  const { store } = lab.service;
  const other = new Store(store.directory);
  const before = lab.stored("segments");
  const [open, ended, others] = [store.staging(), store.staging(), other.staging()];
  const [kept, swept, later] = [open, ended, others].map((staging) => staging.segmentName());
  for (const name of [kept, swept, later, "notes.txt"]) writeFileSync(join(store.segmentsDirectory, name), "");
  ended.release();
  await sweepOrphans(store);
  expect(lab.stored("segments").sort()).toEqual([...before, kept, later, "notes.txt"].sort());
  other.close();
  await sweepOrphans(store);
  expect(lab.stored("segments")).not.toContain(later);
  expect(lab.stored("files")).toHaveLength(1);
});

test("one pass gives the checksum of any prefix", async () => {
  const lab = await station();
  const bytes = Buffer.from(csv(1, 350_000));
  lab.write("a", bytes);
  const length = fc.oneof(fc.nat(bytes.length), fc.constantFrom(0, 1 << 20, 2 << 20, 4 << 20));
  const property = fc.asyncProperty(fc.array(length, { minLength: 1, maxLength: 4 }), async (lengths) => {
    const checksums = await digestFile(lab.path("a"), Math.max(...lengths), { prefixes: lengths });
    for (const count of lengths)
      expect(checksums.get(count)).toBe(new Checksum().update(bytes.subarray(0, count)).digest());
  });
  await fc.assert(property, { numRuns: 30 });
});

test("merging after every append keeps segments few, and rewrites each row only a few times", () => {
  let segments = [];
  let rewritten = 0;
  for (let count = 0; count < 10_000; count++) {
    segments.push({ rowCount: 1, bytes: 100 });
    for (const group of mergeGroups(segments)) {
      const rowCount = group.reduce((sum, segment) => sum + segment.rowCount, 0);
      segments = segments.toSpliced(segments.indexOf(group[0]), group.length, { rowCount, bytes: rowCount * 100 });
      rewritten += rowCount;
    }
    expect(segments.length).toBeLessThan(18);
  }
  expect(rewritten / 10_000).toBeLessThan(14);
});
