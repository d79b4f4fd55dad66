import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openTabledrop, UserError } from "../../dist/library/index.js";
import { lines } from "../support/read.ts";

test("a program ingests a file and reads it back", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-"));
  const store = await openTabledrop({ data: join(folder, "data") });
  onTestFinished(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  writeFileSync(join(folder, "run.csv"), `n,day,id\n${lines(25_000, (n) => `${n},2026-01-02,9007199254740993`)}`);
  writeFileSync(join(folder, "bad.csv"), "a,b\n1,2\n3,4,5\n");
  expect(await store.ingest([join(folder, "run.csv"), join(folder, "bad.csv")])).toMatchObject([
    { file: "run.csv", status: "succeeded" },
    { file: "bad.csv", status: "failed", error: expect.stringContaining("bad.csv:3") },
  ]);
  await expect(store.ingest(join(folder, "none.csv"))).rejects.toBeInstanceOf(UserError);
  expect(store.tables()).toEqual([store.table("run")]);

  const rows = [];
  for await (const row of store.rows("run", { skip: 5, take: 20_010 })) rows.push(row);
  expect(rows.map(({ n }) => n)).toEqual(Array.from({ length: 20_010 }, (_, at) => at + 5));
  expect(rows[0]).toEqual({ n: 5, day: new Date("2026-01-02"), id: 9007199254740993n });
  expect(await store.sql("select max(n) as last from run")).toEqual([{ last: 24_999 }]);
  expect(await store.export("run", join(folder, "out.csv"), { columns: ["n"], take: 1 })).toBe(1);
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toContain('"n"\r\n0\r\n');
});
