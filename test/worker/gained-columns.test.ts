import { expect, test } from "vitest";
import { undoRun } from "../../service/runs/undo.ts";
import { verifyStore } from "../../service/store/verify.ts";
import { queryPage } from "../../service/tables/query.ts";
import { mergeTable } from "../../storage/rows/merge.ts";
import { formatRow } from "../../table/format.ts";
import { lines } from "../support/read.ts";
import { station } from "../support/station.ts";
import { workbook } from "../support/workbook.ts";

const namesOf = (lab) => lab.tables()[0].columns.map(({ name }) => name);

test("an appending table gains NAME (text), and keeps it through merging and undo", async () => {
  const lab = await station({ table: { append: true } });
  const cells = ["1.5,2 V", "OL,998 mV", "2.5,3 A", "3.5,4", "9.9E+37,5 V"];
  const runs = [];
  for (const [at, row] of cells.entries()) runs.push(await lab.ingest(`${at}.csv`, `a,b\n${row}\n`));
  expect(namesOf(lab)).toEqual(["row", "a", "b", "source_file", "a (text)", "b (text)"]);
  const rows = ["1.5,2,,", ",0.998,OL,", "2.5,,,3 A", "3.5,4,,", ",5,9.9E+37,"];
  const stored = () => lab.rows("bench", ["a", "b", "a (text)", "b (text)"]);
  expect(await stored()).toEqual(rows);
  await mergeTable(lab.service.store, lab.tables()[0].id);
  await undoRun(lab.service, runs[0].id);
  expect(await stored()).toEqual(rows.slice(1));
});

test("so it does through a pivot, from a file with no number at all", async () => {
  const lab = await station({ table: { append: true }, steps: [{ pivot: { into: { v: "ch*" } } }] });
  await lab.ingest("a.csv", "n,ch1,ch2\n1,1.5,2.5\n");
  await lab.ingest("b.csv", "n,ch1,ch2\n2,OL,3.5\n");
  expect(await lab.rows("bench", ["v", "v (text)"])).toEqual(["1.5,", "2.5,", ",OL", "3.5,"]);
});

test("sheets that go to one table need not have the same odd cells", async () => {
  const lab = await station({ table: { append: true, name: "{Kind}{part}" } });
  const sheet = (kind, ...cells) => [["Kind:", kind], [], ["n", "v", "w"], ...cells.map((cell, at) => [at, cell, 1])];
  await lab.ingest("a.xlsx", await workbook({ bc: sheet("a", 1.5, 2.5), c: sheet("ab", 3.5, "OL", "4.5") }));
  expect(await lab.rows("abc", ["v", "v (text)"])).toEqual(["1.5,", "2.5,", "3.5,", ",OL", "4.5,"]);
});

test("a sheet's text cells are numbers, unless two would become one", async () => {
  const lab = await station();
  await lab.ingest(
    "a.xlsx",
    await workbook({
      one: [
        ["a", "b", "c"],
        ["1.1", "1.1", "5 mV"],
        ["1.10", "1.20", "1 V"],
      ],
    }),
  );
  expect(await lab.rows("a", ["a", "b", "c"])).toEqual(["1.1,1.1,0.005", "1.10,1.2,1"]);
});

const ROWS = 140_000;
const log = (first) => `n,v,note\n${lines(ROWS, (at) => `${first(at)},${at % 9}.25,some words`)}`;

async function lastRows(lab, columns) {
  const { id, columns: all } = lab.tables()[0];
  const orderBy = [{ column: all.find(({ columnType }) => columnType === "INDEX").name, descending: true }];
  const [batch] = (await queryPage(lab.service, id, { columns, orderBy, take: 3 })).batches;
  return [2, 1, 0].map((row) => formatRow(batch, row).join());
}

test.each([
  ["its own INDEX", (at) => at, ["n", "v", "v (text)", "note"]],
  ["row numbers", () => 1, ["row", "n", "v", "v (text)", "note"]],
  [
    "row numbers that only the last rows call for",
    (at) => Math.min(at, ROWS - 1),
    ["row", "n", "v", "v (text)", "note"],
  ],
])("a late odd cell adds its column to segments with %s", async (_, first, names) => {
  const lab = await station();
  await lab.ingest("log.csv", `${log(first)}${first(ROWS)},OL,x\n${first(ROWS + 1)},1.5,y\n`);
  expect(namesOf(lab)).toEqual(names);
  expect(await lastRows(lab, ["v", "v (text)", "note"])).toEqual(["4.25,,some words", ",OL,x", "1.5,,y"]);
  expect((await verifyStore(lab.service)).damage).toEqual([]);
});

test.each([false, true])("a long log's first odd cell may come when it grows (appending: %s)", async (append) => {
  const lab = await station({ table: { append } });
  if (append) await lab.ingest("other.csv", "n,v,note\n0,0.5,x\n");
  let text = log((at) => at);
  for (const more of ["", `${ROWS},OL,x\n`, `${ROWS + 1},OPEN,y\n`]) {
    text += more;
    await lab.ingest("log.csv", text);
  }
  expect(lab.tables().map(({ rowCount }) => rowCount)).toEqual([ROWS + 2 + Number(append)]);
  expect(await lastRows(lab, ["v", "v (text)"])).toEqual(["4.25,", ",OL", ",OPEN"]);
});
