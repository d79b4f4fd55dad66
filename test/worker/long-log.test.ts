import { appendFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { retryRun } from "../../service/runs/retry.ts";
import { readRows } from "../../service/tables/query.ts";
import { segmentsOf } from "../../storage/catalog/segments.ts";
import { formatRow } from "../../table/format.ts";
import { takeNow } from "../../worker/intake/take-now.ts";
import { watchersOf } from "../../worker/match.ts";
import { openPipeline } from "../../worker/pipeline.ts";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import { lines } from "../support/read.ts";
import { eventually, station } from "../support/station.ts";

const ROWS = 30_000;
const PADDING = "x".repeat(70);
const csvLine = (n, v = n % 7) => `${n},${v},${PADDING}`;
const LOG = `n,v,note\n${lines(ROWS, csvLine)}`;

async function contentOf(lab, { id, columns }) {
  const rows = [];
  await readRows(lab.service, id, { skip: ROWS - 2 }, async ({ batches }) => {
    for await (const batch of batches) for (let row = 0; row < batch.rowCount; row++) rows.push(formatRow(batch, row));
  });
  // An appending table's row numbers go on from wherever its counter is.
  return { columns, rows: rows.map((cells) => (columns[0].name === "row" ? cells.slice(1) : cells)) };
}

test.each([
  ["plain lines", {}, LOG, [`${csvLine(ROWS)}\n`, lines(3, (at) => csvLine(ROWS + 1 + at))], true],
  ["an appending table", { table: { append: true } }, LOG, [`${csvLine(ROWS)}\n`, `${csvLine(ROWS + 1)}\n`], true],
  ["a pivot", { steps: [{ pivot: { into: { all: ["v"] } } }] }, LOG, [`${csvLine(ROWS)}\n`], true],
  ["JSON Lines", {}, lines(ROWS, (n) => JSON.stringify({ n, note: PADDING })), [`{"note":"y","n":${ROWS}}\n`], true],
  ["a new key", {}, lines(ROWS, (n) => JSON.stringify({ n, note: PADDING })), [`{"n":${ROWS},"late":1}\n`], false],
  ["a float", {}, LOG, [`${csvLine(ROWS, 1.5)}\n`], false],
  ["a first null", {}, LOG, [`${csvLine(ROWS, "")}\n`], false],
  ["an INDEX that stops rising", {}, LOG, [`${csvLine(5)}\n`], false],
  ["a footer", {}, LOG, ["\nResult: PASS\n"], false],
  ["a last line that goes on", {}, `${LOG}${ROWS},1,sta`, ["rted\n"], false],
  ["a quote that closes later", {}, `${LOG}${ROWS},1,"one\n`, ['two"\n'], false],
])("a long log that grows by %s equals one that came whole", async (_, routine, start, additions, keepsSegments) => {
  const [grown, whole] = [await station(routine), await station(routine)];
  await grown.ingest("log.txt", start);
  const segmentNames = () => segmentsOf(grown.service.store.catalog, grown.tables()[0].id).map(({ name }) => name);
  const [first] = segmentNames();
  for (const addition of additions) {
    appendFileSync(grown.path("log.txt"), addition);
    expect((await grown.ingest("log.txt")).status).toBe("succeeded");
  }
  await whole.ingest("log.txt", start + additions.join(""));
  expect(grown.tables().map(({ rowCount }) => rowCount)).toEqual(whole.tables().map(({ rowCount }) => rowCount));
  expect(await contentOf(grown, grown.tables()[0])).toEqual(await contentOf(whole, whole.tables()[0]));
  expect(segmentNames().includes(first)).toBe(keepsSegments);
});

test("findings count the earlier lines too, faults have their true line, and a retry reads it all", async () => {
  const lab = await station();
  await lab.ingest("log.csv", `${LOG}${csvLine(ROWS, "NA")}\n`);
  appendFileSync(lab.path("log.csv"), `${csvLine(ROWS + 1, "NA")}\n`);
  const run = await lab.ingest("log.csv");
  expect(run.findings).toEqual([{ line: ROWS + 2, column: "v", message: expect.stringContaining("2 cells") }]);
  const before = segmentsOf(lab.service.store.catalog, run.tableIds[0])[0].name;
  await retryRun(lab.service, run.id);
  expect(segmentsOf(lab.service.store.catalog, run.tableIds[0])[0].name).not.toBe(before);
  appendFileSync(lab.path("log.csv"), "1,2,3,4\n");
  expect((await lab.ingest("log.csv")).findings.at(-1).message).toContain(`log.csv:${ROWS + 4}`);
  expect(lab.tables()[0].rowCount).toBe(ROWS + 2);
});

test("a job that has read the user's file counts only if the file has not changed since it was copied", async () => {
  const lab = await station();
  const { store, config } = lab.service;
  const [copied, rewritten] = [1, 2].map((v) => `n,v,note\n${lines(ROWS, (n) => csvLine(n, v))}`);
  lab.write("log.csv", copied);
  const local = localDispatcher(0);
  const read = [];
  const run = async (routine, request, control) => {
    read.push(request.file.path === lab.path("log.csv") ? "original" : "copy");
    // The copy is recorded, and only then the file changes under the job that began early.
    if (read.length === 1) await eventually(() => expect(lab.runs()).toHaveLength(1));
    writeFileSync(lab.path("log.csv"), rewritten);
    return local.run(routine, request, control);
  };
  const pipeline = openPipeline(store, config, { ...local, run }, null, () => {});
  lab.service.onClose(pipeline.close);
  await takeNow({ store, pipeline }, lab.path("log.csv"), watchersOf(config.routines, lab.path("log.csv")));
  await lab.holds(ROWS);
  expect(read).toEqual(["original", "copy"]);
  expect(new Set(await lab.rows("log", ["v"]))).toEqual(new Set(["1"]));
});
