import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { deleteFile } from "../../service/files/files.ts";
import { ingest } from "../../service/runs/ingest.ts";
import { retryRoutine } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { deleteTable } from "../../service/tables/delete.ts";
import { csv, station } from "../support/station.ts";

test("retrying a routine reads its files with the new config, except those that were taken out", async () => {
  const lab = await station();
  const runs = [];
  for (const name of ["kept", "undone", "deleted", "gone"]) runs.push(await lab.ingest(`${name}.csv`, csv(1, 2)));
  await undoRun(lab.service, runs[1].id);
  await deleteTable(lab.service, "deleted");
  await deleteFile(lab.service, runs[3].fileId);
  await lab.reopen({ read: { nulls: ["a1"] } });
  rmSync(lab.path("gone.csv"));
  const said = [];
  const again = await retryRoutine(lab.service, "bench", { report: ({ message }) => message && said.push(message) });
  expect(again).toMatchObject([{ file: "kept.csv", status: "succeeded" }]);
  expect(said).toEqual([expect.stringMatching(/^1 file cannot be read again.* 2 rows/)]);
  expect([await lab.rows("kept"), await lab.rows("gone")]).toEqual([
    ["1,", "2,a2"],
    ["1,a1", "2,a2"],
  ]);
  await expect(retryRoutine(lab.service, "bnch")).rejects.toThrow('Did you mean "bench"?');
});

test("retrying a routine rebuilds its deleted appending table with other columns", async () => {
  const lab = await station({ table: { append: true } });
  await lab.ingest("a.csv", csv(1, 1));
  await undoRun(lab.service, (await lab.ingest("b.csv", csv(2, 2))).id);
  await lab.ingest("c.csv", csv(3, 3));
  await deleteTable(lab.service, "bench");
  await lab.reopen({ table: { append: true }, pathFields: "{unit}.csv" });
  await retryRoutine(lab.service, "bench");
  expect(await lab.rows("bench", ["n", "unit"])).toEqual(["1,a", "3,c"]);
});

test("ingest expands a wildcard that the shell has left", async () => {
  const lab = await station();
  for (const name of ["run (2).CSV", "run (1).csv", "run 3.csv", "run (4).txt"]) lab.write(name, csv(1, 1));
  const { runs } = await ingest(lab.service, [lab.path("run (?).csv")]);
  expect(runs.map(({ file }) => file)).toEqual(["run (1).csv", "run (2).CSV"]);
  await expect(ingest(lab.service, [lab.path("*.tdms")])).rejects.toThrow("There is no such file");
});
