// The test results of a file that holds many units.
import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { queryResults } from "../../service/results/results.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { findResult, modifyResult } from "../../storage/catalog/results.ts";
import { station } from "../support/station.ts";
import { cn, mir, mrr, part, stdf, u1, u2, u4 } from "../support/stdf-writer.ts";

const FAILED = 8;
const resultsOf = async (lab) => (await queryResults(lab.service, { take: 10 })).results;
const idsOf = async (lab) => (await resultsOf(lab)).map(({ id }) => id);
const lot = (...serials: string[]) => stdf([mir(), ...serials.flatMap((serial) => part(serial)), mrr]);

test("each unit is a result, and keeps its id and users' edits through growth, undo and retry", async () => {
  const lab = await (await station()).serve();
  const ending = [[1, 40, u1(255, 0), u2(1), u4(1), u1(80), cn("Good")], mrr] as never[];
  const whole = stdf([mir(), ...part("A", FAILED), ...part("B"), ...part("A"), ...ending]);
  const cut = stdf([mir(), ...part("A", FAILED)]).length;
  lab.write("lot.stdf", whole.subarray(0, cut));
  await lab.holds(1, 1);
  const [first] = await resultsOf(lab);
  expect(first).toMatchObject({
    serialNumber: "A",
    status: { statusType: "FAILED" },
    startedAt: "2026-07-01T12:00:00.000Z",
    programName: "sort",
    properties: { lot: "L1", hard_bin: "1" },
    dataTableIds: lab.tables().map(({ id }) => id),
  });
  expect(lab.tables().map(({ testResultId }) => testResultId)).toEqual([first.id, first.id]);
  const { catalog } = lab.service.store;
  modifyResult(catalog, findResult(catalog, first.id), { keywords: ["seen"], properties: { note: "kept" } }, false);

  appendFileSync(lab.path("lot.stdf"), whole.subarray(cut));
  await lab.holds(3, 3);
  const grown = await resultsOf(lab);
  expect(grown.map(({ serialNumber, status }) => `${serialNumber} ${status.statusType}`)).toEqual([
    "A FAILED",
    "B PASSED",
    "A PASSED",
  ]);
  expect(grown[0]).toMatchObject({ id: first.id, keywords: ["seen"], properties: { note: "kept" } });
  expect(lab.tables().filter(({ testResultId }) => testResultId)).toEqual([]);

  const { id: runId } = lab.runs()[0];
  await undoRun(lab.service, String(runId));
  expect(await resultsOf(lab)).toEqual([]);
  await retryRun(lab.service, String(runId));
  await lab.holds(3, 3);
  expect(await resultsOf(lab)).toEqual(grown);
});

test("when a corrected file drops a unit, the others keep their ids", async () => {
  const lab = await station({ onChange: "replace" });
  await lab.ingest("lot.stdf", lot("A", "B", "C"));
  const [, b, c] = await idsOf(lab);
  await lab.ingest("lot.stdf", lot("B", "C"));
  expect(await idsOf(lab)).toEqual([b, c]);
});

test("the routine's result sets fields of every unit, also where the rows are appended", async () => {
  const lab = await station({
    table: { append: true },
    result: { serialNumber: "{LOT_ID}-{serial}", systemId: "{stem}" },
  });
  await lab.ingest("one.stdf", lot("A", "B"));
  await lab.ingest("two.stdf", lot("C"));
  await lab.holds(3, 3);
  const results = await resultsOf(lab);
  expect(
    results.map(({ serialNumber, systemId, status }) => `${serialNumber} ${systemId} ${status.statusType}`),
  ).toEqual(["L1-A one PASSED", "L1-B one PASSED", "L1-C two PASSED"]);
  await undoRun(lab.service, "1");
  expect(await idsOf(lab)).toEqual([results[2].id]);
});
