import { expect, test } from "vitest";
import { retryRoutine, retryRun } from "../../service/runs/retry.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { expireRows } from "../../worker/retention.ts";
import { site } from "../support/site.ts";
import { csv, station } from "../support/station.ts";

const passDays = (lab, days) =>
  lab.service.store.catalog.run("UPDATE runs SET finished_at = finished_at - ?", days * 86_400_000);
const expire = (lab) =>
  expireRows({ store: lab.service.store, owner: null, report: () => {} }, lab.service.config.routines[0]);

test("serve expires a routine's old tables, and no other's, and does not take their files again", async () => {
  const lab = await station({ keepRowsDays: 30, files: "!kept*" }, { name: "other", files: "kept*" });
  await lab.ingest("old.csv", csv(1, 2));
  await lab.ingest("kept.csv", csv(1, 3));
  passDays(lab, 2);
  await lab.ingest("young.csv", csv(1, 4));
  passDays(lab, 29);
  await (await lab.serve()).heard("notice", "Expired 2 rows of 1 file");
  await (await (await lab.reopen()).serve()).idle();
  await lab.holds(3, 4);
  expect(lab.runs()[0].findings).toEqual([{ message: expect.stringContaining("keepRowsDays is 30") }]);
});

test.each([{ table: undefined }, { table: { append: true } }])(
  "an expired log that goes on is stored again, however it is saved: %j",
  async ({ table }) => {
    const lab = await station({ keepRowsDays: 1, table });
    const versions = [csv(1, 2), csv(1, 3), csv(1, 4).replaceAll("\n", "\r\n")];
    for (const [at, version] of versions.entries()) {
      await lab.ingest("log.csv", version);
      await lab.holds(at + 2);
      passDays(lab, 2);
      await expire(lab);
      await lab.holds(...(table ? [0] : []));
    }
  },
);

test("a re-read does not renew rows or bring expired ones back, but a retry of their run does", async () => {
  const lab = await station({ keepRowsDays: 30 });
  const run = await lab.ingest("a.csv", csv(1, 2));
  passDays(lab, 20);
  await retryRoutine(lab.service, "bench");
  passDays(lab, 20);
  await expire(lab);
  await retryRoutine(lab.service, "bench");
  await lab.holds();
  await retryRun(lab.service, run.id);
  await expire(lab);
  await lab.holds(2);
});

test("an appending table loses only old rows, and keeps those that a newer file has too", async () => {
  const table = { name: "{lot}", append: true, index: "n", onDuplicate: "skip" };
  const lab = await station({ keepRowsDays: 30, pathFields: "{lot}/*.csv", table });
  await lab.ingest("A/1.csv", csv(1, 3));
  await lab.ingest("B/1.csv", csv(1, 3));
  passDays(lab, 31);
  await lab.reopen({ pathFields: "{lot}/*.csv", table });
  await lab.ingest("A/2.csv", csv(3, 4));
  await lab.reopen({ keepRowsDays: 30, pathFields: "{lot}/*.csv", table });
  await lab.ingest("A/3.csv", csv(5, 5));
  await lab.holds(3);
  expect(await lab.rows("A", ["n"])).toEqual(["3", "4", "5"]);
  expect((await verifyStore(lab.service)).damage).toEqual([]);
});

test("delete takes tables and datasets, says first how much, and nothing if one name is wrong", async () => {
  const lab = await site(undefined);
  for (const name of ["unit1", "unit2"]) await lab.ingest(`${name}.csv`, csv(1, 2));
  await lab.ingest("oven.csv", "time,temp\n1,2\n");
  await lab.ingest("kept.csv", "x,y,z\n1,2,3\n");
  const asked = ["delete", "datasets.unit", "unit1", "oven"];
  const [dry, wrong] = await Promise.all([lab.command(...asked, "--dry-run"), lab.command(...asked, "nosuch")]);
  expect(dry.stdout).toBe('3 tables with 5 rows would go: "unit1", "unit2", "oven".\n');
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('no table "nosuch"') });
  await lab.holds(2, 2, 1, 1);
  expect(await lab.command(...asked)).toEqual({
    code: 0,
    stderr: dry.stdout,
    stdout: "Deleted 3 tables with 5 rows.\n",
  });
  await lab.holds(1);
});
