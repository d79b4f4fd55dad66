import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ingest } from "../../service/runs/ingest.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { queryPage, readRows } from "../../service/tables/query.ts";
import { segmentsOf } from "../../storage/catalog/segments.ts";
import { formatRow } from "../../table/format.ts";
import { lines } from "../support/read.ts";
import { station } from "../support/station.ts";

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
  expect((await lab.ingest("log.csv")).error).toContain(`log.csv:${ROWS + 4}`);
  expect(lab.tables()[0].rowCount).toBe(ROWS + 2);
});

test("a large file that is rewritten while its job reads it gives no table of mixed rows", async () => {
  const lab = await station({ onChange: "replace" });
  const content = (v) => `n,v,note\n${lines(ROWS * 10, (n) => csvLine(n, v))}`;
  const later = content(2);
  lab.write("log.csv", content(1));
  const tableIds = new Set();
  let isRewritten = false;
  const report = ({ kind, landings = [] }) => {
    for (const { tableId } of landings) tableIds.add(tableId);
    if (kind !== "progress" || isRewritten) return;
    isRewritten = true;
    writeFileSync(lab.path("log.csv"), later, { flag: "r+" });
  };
  await ingest(lab.service, [lab.path("log.csv")], { report, threads: 2 });
  expect([isRewritten, tableIds.size]).toEqual([true, 1]);
  const filters = [{ column: "v", operation: "EQUALS", value: "1" }];
  const { totalRowCount } = await queryPage(lab.service, [...tableIds][0], { filters, take: 1 });
  const [stored] = lab.stored("files");
  expect(totalRowCount).toBe(readFileSync(join(lab.root, "data", "files", stored), "utf8") === later ? 0 : ROWS * 10);
});
